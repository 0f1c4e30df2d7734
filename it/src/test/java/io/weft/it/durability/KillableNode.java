package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real {@code weft node} on one folder and port, which can be killed and started again. */
final class KillableNode implements AutoCloseable {
  static final List<String> QUICK_START =
      List.of(
          "-Xmx128m",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Xshare:auto",
          "-XX:-UsePerfData");

  private final List<String> command = new ArrayList<>();
  private final Path data;
  private final Path log;
  private final int port = freePort();
  private Process process;

  KillableNode(Path folder, List<String> jvmFlags, String... nodeFlags) throws IOException {
    data = folder.resolve("data");
    log = folder.resolve("node.log");
    Path shm = Files.createDirectories(folder.resolve("shm"));
    command.add(tool("java"));
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(jvmFlags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(
        List.of("node", "--port", "" + port, "--data", "" + data, "--shm-folder", "" + shm));
    command.addAll(List.of(nodeFlags));
  }

  /** A loopback port on which nothing listens. */
  static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  String url(String scheme) {
    return scheme + "://127.0.0.1:" + port;
  }

  Path data() {
    return data;
  }

  /** The bytes of heap that survive a full collection. */
  long liveHeap() throws IOException {
    Process histogram =
        new ProcessBuilder(tool("jcmd"), "" + process.pid(), "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    try (BufferedReader lines = histogram.inputReader()) {
      String total = lines.lines().reduce("", (earlier, line) -> line);
      assertThat(total).as(() -> "the histogram's last line, after: " + log()).startsWith("Total");
      return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
    }
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Starts the process, and does not wait for it to serve. */
  void launch() throws IOException {
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
  }

  /** Starts the process, and returns once it serves. */
  void start() throws IOException {
    launch();
    BufferedReader out = process.inputReader();
    String line = out.readLine();
    assertThat(line)
        .as(() -> "what the node printed, after: " + log())
        .startsWith("weft node ready");
  }

  /** Sends SIGKILL to a process that must still be running. */
  void kill() throws InterruptedException {
    assertThat(process.destroyForcibly().waitFor())
        .as(() -> "the node's status, after: " + log())
        .isEqualTo(128 + 9);
  }

  int awaitStatus() throws InterruptedException {
    return process.waitFor();
  }

  /** The end of what its runs have logged. */
  String log() {
    try {
      String all = Files.readString(log);
      return all.substring(Math.max(0, all.length() - 4000));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }
}
