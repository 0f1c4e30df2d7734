package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A network or mount namespace without a name. A process holds it until its input ends, so the
 * kernel removes it, with its links and rules, even if the test's JVM is killed.
 */
public final class Namespace implements AutoCloseable {
  private final Process holder;
  private final long pid;
  private final String kind;

  Namespace() throws IOException {
    this("--net");
  }

  private Namespace(String kind) throws IOException {
    this.kind = kind;
    holder = asRoot("unshare", kind, "sh", "-c", "echo $$; exec cat").start();
    String line = holder.inputReader().readLine();
    if (line == null || !line.matches("\\d+")) {
      close();
      throw new IOException("Cannot make a namespace:  " + line);
    }
    pid = Long.parseLong(line);
  }

  /** Skips the test, saying why, unless namespaces can be made and filtered; in CI, fails it. */
  public static void assumeAvailable() throws InterruptedException {
    try {
      if (!System.getProperty("os.name").equals("Linux")) {
        throw new IOException("This is not Linux");
      }
      try (Namespace trial = new Namespace()) {
        trial.ip("link add hub type bridge", "link add one type veth peer name other");
        trial.nft("add table bridge trial");
      }
    } catch (IOException e) {
      String advice =
          "The fault test needs root or sudo without a password, iproute2 and nftables. "
              + e.getMessage();
      assertThat(System.getenv("CI")).as(advice).isNotEqualTo("true");
      System.err.println(advice);
      assumeTrue(false, advice);
    }
  }

  private static ProcessBuilder asRoot(String... words) {
    List<String> command =
        new ArrayList<>(new UnixSystem().getUid() == 0 ? List.of() : List.of("sudo", "-n"));
    command.addAll(List.of(words));
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  private ProcessBuilder inside(String... words) {
    ProcessBuilder builder = asRoot("nsenter", kind, "--target", "" + pid);
    builder.command().addAll(List.of(words));
    return builder;
  }

  /** One in which a folder is a disk of its own, of this size. */
  public static Namespace withDisk(Path folder, int mebibytes)
      throws IOException, InterruptedException {
    Namespace made = new Namespace("--mount");
    made.shell("mount -t tmpfs -o size=%dm tmpfs '%s'".formatted(mebibytes, folder));
    return made;
  }

  public void shell(String command) throws IOException, InterruptedException {
    feed(inside("sh"), command);
  }

  long pid() {
    return pid;
  }

  /**
   * Runs the words after it in here, as the test's user. The shell stays in between, because sudo
   * would stop itself when its own child is frozen.
   */
  public List<String> launcher() {
    UnixSystem user = new UnixSystem();
    return inside(
            "--setuid=" + user.getUid(),
            "--setgid=" + user.getGid(),
            "sh",
            "-c",
            "\"$@\"; exit $?",
            "sh")
        .command();
  }

  void ip(String... commands) throws IOException, InterruptedException {
    feed(inside("ip", "-batch", "-"), commands);
  }

  /** The commands take effect together. */
  void nft(String... commands) throws IOException, InterruptedException {
    feed(inside("nft", "-f", "-"), commands);
  }

  private static void feed(ProcessBuilder tool, String... lines)
      throws IOException, InterruptedException {
    Process process = tool.start();
    try (Writer in = process.outputWriter()) {
      in.write(String.join("\n", lines) + "\n");
    }
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", tool.command()) + " failed: " + output.strip());
    }
  }

  @Override
  public void close() throws IOException {
    holder.getOutputStream().close();
    holder.onExit().join();
  }
}
