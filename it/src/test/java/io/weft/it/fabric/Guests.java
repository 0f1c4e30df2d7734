package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs commands in guests with an RDMA device, through {@code softroce/run}. */
final class Guests {
  static final String FIRST = "192.0.2.1";

  /** Relative to the module's folder, in which tests run. */
  private static final String RUN = "softroce/run";

  private static final int TIMEOUT_SECONDS = 1200;

  /** A guest's device: Soft-RoCE or Soft-iWARP. */
  enum Device {
    RXE,
    SIW;

    /** The driver's name, which {@code GUEST_DEVICE} takes. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a command ended, and all that it printed. */
  record Outcome(int status, String output) {
    /** Returns the output if the command succeeded, and else fails with it. */
    String orFail() {
      if (status != 0) {
        throw new AssertionError("The command ended with status " + status + ":\n" + output);
      }
      return output;
    }
  }

  private Guests() {}

  static void assumeWanted() {
    assumeTrue(!"false".equals(System.getProperty("weft.fabric")), "-Dweft.fabric=false");
  }

  static void assumeAvailable() throws InterruptedException {
    assumeAvailable(Device.RXE);
  }

  /** Skips the test, saying what to install, unless guests can run; in CI, fails it. */
  static void assumeAvailable(Device device) throws InterruptedException {
    String lack;
    try {
      Outcome check = run(on(device, new ProcessBuilder(RUN, "--check")));
      lack = check.status == 0 ? "" : check.output.strip();
    } catch (IOException e) {
      lack = "They need Linux with bash: " + e.getMessage();
    }
    if (!lack.isEmpty()) {
      String advice = "The RDMA tests cannot run. " + lack;
      assertThat(System.getenv("CI")).as(advice).isNotEqualTo("true");
      System.err.println(advice);
      assumeTrue(false, advice);
    }
  }

  static ProcessBuilder one(List<String> command) throws IOException, InterruptedException {
    return one(Device.RXE, command);
  }

  static ProcessBuilder one(Device device, List<String> command)
      throws IOException, InterruptedException {
    ProcessBuilder builder = on(device, guests());
    builder.command().addAll(command);
    return builder;
  }

  /** A guest for each command, at the addresses from {@link #FIRST} on. */
  static ProcessBuilder onWire(List<List<String>> commands, Path capture)
      throws IOException, InterruptedException {
    return onWire(Device.RXE, commands, capture);
  }

  static ProcessBuilder onWire(Device device, List<List<String>> commands, Path capture)
      throws IOException, InterruptedException {
    ProcessBuilder builder = on(device, guests());
    builder.command().add("--wire");
    commands.forEach(command -> builder.command().add(shell(command)));
    builder.environment().put("GUEST_PCAP", capture.toString());
    return builder;
  }

  private static ProcessBuilder on(Device device, ProcessBuilder builder) {
    builder.environment().put("GUEST_DEVICE", device.toString());
    return builder;
  }

  private static ProcessBuilder guests() throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(RUN);
    builder.environment().put("GUEST_TIMEOUT", "" + TIMEOUT_SECONDS);
    builder.environment().put("GUEST_KEEP", foldersInUse());
    return builder;
  }

  /** A guest has a /tmp of its own, which would hide a checkout, repository or JDK there. */
  private static String foldersInUse() throws IOException, InterruptedException {
    Stream<Path> code =
        Stream.of(GuestJvm.classPath().split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath().getParent());
    Path checkout = Path.of("").toAbsolutePath().getParent();
    return Stream.concat(Stream.of(checkout, Path.of(System.getProperty("java.home"))), code)
        .map(Path::toString)
        .collect(Collectors.joining(":"));
  }

  private static String shell(List<String> command) {
    return command.stream()
        .map(word -> "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  /** An interrupt, such as that of a test's timeout, ends the command. */
  static Outcome run(ProcessBuilder builder) throws IOException, InterruptedException {
    Path log = Files.createTempFile("weft-fabric", ".log");
    try {
      Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        int status = process.waitFor();
        return new Outcome(status, new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
      } finally {
        process.destroy();
      }
    } finally {
      Files.delete(log);
    }
  }
}
