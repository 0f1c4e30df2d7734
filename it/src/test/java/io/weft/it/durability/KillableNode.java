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
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** A real {@code weft node} on one folder and port, which can be killed and started again. */
public final class KillableNode implements AutoCloseable {
  public static final List<String> QUICK_START =
      List.of(
          "-Xmx128m",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-Xshare:auto",
          "-XX:-UsePerfData");

  private final List<String> command = new ArrayList<>();
  private final Path data;
  private final Path log;
  private final int port;
  private Process process;

  public KillableNode(Path folder, List<String> jvmFlags, String... nodeFlags) throws IOException {
    this(List.of(), freePort(), folder, jvmFlags, nodeFlags);
  }

  /** The launcher is a command that runs the words after it, and ends with their status. */
  public KillableNode(
      List<String> launcher, int port, Path folder, List<String> jvmFlags, String... nodeFlags)
      throws IOException {
    this.port = port;
    data = folder.resolve("data");
    log = folder.resolve("node.log");
    Path shm = Files.createDirectories(folder.resolve("shm"));
    command.addAll(launcher);
    command.addAll(java(jvmFlags, Main.class));
    command.addAll(
        List.of("node", "--port", "" + port, "--data", "" + data, "--shm-folder", "" + shm));
    command.addAll(List.of(nodeFlags));
  }

  /** The command that runs a class with this JVM's class path. */
  public static List<String> java(List<String> flags, Class<?> main) {
    List<String> words =
        new ArrayList<>(List.of(tool("java"), "--enable-native-access=ALL-UNNAMED"));
    words.addAll(flags);
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return words;
  }

  /** The process at the end of a launcher's chain, or this one if it has started no other. */
  public static ProcessHandle innermost(Process launched) {
    return launched
        .descendants()
        .filter(each -> each.children().findAny().isEmpty())
        .findAny()
        .orElse(launched.toHandle());
  }

  /** A loopback port on which nothing listens. */
  static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  public String url(String scheme) {
    return scheme + "://127.0.0.1:" + port;
  }

  public Path data() {
    return data;
  }

  /** The bytes of heap that survive a full collection. */
  public long liveHeap() throws IOException {
    // The JVM skips a histogram's collection while a thread is in native code with an array.
    return Math.min(histogramTotal(), histogramTotal());
  }

  private long histogramTotal() throws IOException {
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

  /** How many threads its JVM has ever started. */
  public long threadsStarted() throws IOException {
    Properties counters = new Properties();
    Process jcmd =
        new ProcessBuilder(tool("jcmd"), "" + process.pid(), "PerfCounter.print").start();
    try (BufferedReader lines = jcmd.inputReader()) {
      counters.load(lines);
    }
    return Long.parseLong(counters.getProperty("java.threads.started"));
  }

  /** How many mappings its process has. Only Linux says. */
  int countMappings() throws IOException {
    return Files.readAllLines(Path.of("/proc", "" + process.pid(), "maps")).size();
  }

  /** Writes what each thread is doing, or else why that cannot be had. */
  public void dumpThreads(Path file) throws IOException, InterruptedException {
    new ProcessBuilder(tool("jcmd"), "" + innermost(process).pid(), "Thread.print", "-l")
        .redirectErrorStream(true)
        .redirectOutput(file.toFile())
        .start()
        .waitFor(30, TimeUnit.SECONDS);
  }

  private static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Starts the process, and does not wait for it to serve. */
  public void launch() throws IOException {
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
  }

  /** Starts the process, and returns once it serves. */
  public void start() throws IOException {
    launch();
    awaitReady();
  }

  public void awaitReady() throws IOException {
    BufferedReader out = process.inputReader();
    String line = out.readLine();
    assertThat(line)
        .as(() -> "what the node printed, after: " + log())
        .startsWith("weft node ready");
  }

  /** Sends SIGKILL to a process that must still be running. */
  public void kill() throws InterruptedException {
    innermost(process).destroyForcibly();
    assertThat(process.waitFor()).as(() -> "the node's status, after: " + log()).isEqualTo(128 + 9);
  }

  /** Sends a signal, such as STOP, to a process that must still be running. */
  public void signal(String name) throws IOException, InterruptedException {
    String kill = "kill -" + name + " " + innermost(process).pid();
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).as(kill).isZero();
  }

  public boolean isRunning() {
    return process.isAlive();
  }

  public int awaitStatus() throws InterruptedException {
    return process.waitFor();
  }

  /** The end of what its runs have logged. */
  public String log() {
    return endOf(log);
  }

  public static String endOf(Path log) {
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
      innermost(process).destroyForcibly();
      process.onExit().join();
    }
  }
}
