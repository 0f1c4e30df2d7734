package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real process, with its output in files. Closing it kills it. */
public final class WeftProcess implements AutoCloseable {
  public static final String TEST_CLASS_PATH = System.getProperty("java.class.path");
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  public final Process process;
  private final Path out;
  private final Path err;

  private WeftProcess(List<String> command, @Nullable Path folder) throws IOException {
    out = Files.createTempFile("weft-command", ".out");
    err = Files.createTempFile("weft-command", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder == null ? null : folder.toFile());
    // The JVM announces these on standard error, which the tests read.
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  public static WeftProcess weft(String... arguments) throws IOException {
    return java(TEST_CLASS_PATH, Main.class, arguments);
  }

  public static WeftProcess java(String classPath, Class<?> main, String... arguments)
      throws IOException {
    return java(List.of(), classPath, main, arguments);
  }

  public static WeftProcess java(
      List<String> flags, String classPath, Class<?> main, String... arguments) throws IOException {
    return new WeftProcess(command(flags, classPath, main, arguments), null);
  }

  /** Runs a class of the tests' class path in a working folder. */
  static WeftProcess in(Path folder, Class<?> main, String... arguments) throws IOException {
    String classPath =
        Stream.of(TEST_CLASS_PATH.split(File.pathSeparator))
            .map(each -> Path.of(each).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator));
    return new WeftProcess(command(List.of(), classPath, main, arguments), folder);
  }

  private static List<String> command(
      List<String> flags, String classPath, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Waits for the process to end. */
  public int status() throws InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("it ended").isTrue();
    return process.exitValue();
  }

  /** Waits for the process to end well, and returns its standard output. */
  public String success() throws IOException, InterruptedException {
    int status = status();
    assertThat(status).as("the status, after: %s", err()).isZero();
    return out();
  }

  /** Waits for a whole first line of standard output. */
  public String firstLine() throws IOException {
    await().atMost(PATIENCE).until(() -> !process.isAlive() || out().contains("\n"));
    assertThat(out()).as("the output, after: %s", err()).contains("\n");
    return out().lines().findFirst().orElseThrow();
  }

  /** Waits for a node to serve, and returns its URL. */
  public String url() throws IOException {
    String line = firstLine();
    assertThat(line).startsWith("weft node ready");
    return line.substring(line.lastIndexOf(' ') + 1);
  }

  public String out() throws IOException {
    return Files.readString(out);
  }

  public String err() throws IOException {
    return Files.readString(err);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    process.destroy();
    if (!process.waitFor(30, TimeUnit.SECONDS)) {
      process.destroyForcibly().waitFor();
    }
    Files.delete(out);
    Files.delete(err);
  }
}
