package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs real programs, and waits for them. */
final class Shell {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final String JAVA_HOME = System.getProperty("java.home");

  private final Path folder;

  record Outcome(int status, String out, String err) {}

  /** Programs run in this folder, and their output is kept there. */
  Shell(Path folder) {
    this.folder = folder;
  }

  static Path jdk(String tool) {
    return Path.of(JAVA_HOME, "bin", tool);
  }

  ProcessBuilder prepare(Object... command) {
    ProcessBuilder builder = new ProcessBuilder(Stream.of(command).map(String::valueOf).toList());
    builder.environment().put("JAVA_HOME", JAVA_HOME);
    builder.environment().put("WEFT_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    return builder.directory(folder.toFile());
  }

  Outcome run(Object... command) throws IOException, InterruptedException {
    Path out = Files.createTempFile(folder, "command", ".out");
    Path err = Files.createTempFile(folder, "command", ".err");
    Process process =
        prepare(command).redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("it ended").isTrue();
      return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
    }
  }

  /** Returns the standard output of a program that must end well. */
  String succeed(Object... command) throws IOException, InterruptedException {
    Outcome outcome = run(command);
    assertThat(outcome.status()).as("%s", outcome).isZero();
    return outcome.out().strip();
  }
}
