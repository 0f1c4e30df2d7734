package io.weft.cli.process;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Another JVM, with this one's class path, flags and standard error, which cannot outlive this one.
 * For one thread, though any may close it.
 */
public final class ChildJvm implements AutoCloseable {
  private static final long EXIT_MILLIS = 60_000;

  private final String name;
  private final Process process;
  private final BufferedReader output;

  private ChildJvm(String name, Process process) {
    this.name = name;
    this.process = process;
    output = process.inputReader();
  }

  /**
   * Runs a public class's {@code main}.
   *
   * @param name what errors call the process
   * @param jvmFlags those of this JVM come after them, and so win
   */
  public static ChildJvm start(
      String name, List<String> jvmFlags, Class<?> main, String... arguments) throws IOException {
    return start(name, jvmFlags, Map.of(), main, arguments);
  }

  /**
   * Runs a public class's {@code main} with extra environment variables. Unlike arguments, those
   * cannot be read by other users.
   */
  public static ChildJvm start(
      String name,
      List<String> jvmFlags,
      Map<String, String> environment,
      Class<?> main,
      String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmFlags);
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // Two debuggers cannot share a port.
    command.removeIf(flag -> flag.startsWith("-agentlib:jdwp"));
    command.addAll(List.of(ChildMain.class.getName(), name, main.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    // Pass the class path as a variable: on the command line it would obscure which child this is
    // in a process list.
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return new ChildJvm(name, builder.redirectError(ProcessBuilder.Redirect.INHERIT).start());
  }

  public long pid() {
    return process.pid();
  }

  /**
   * Waits for a line of output with this start, and returns the rest of it. Other lines, and all
   * that follow it, go to standard error. Call it once.
   */
  public String awaitLine(String start) throws IOException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(start)) {
        inBackground("weft-relay", this::relayOutput);
        return line.substring(start.length());
      }
      System.err.println(line);
    }
    awaitSuccess();
    throw new IOException("The " + name + " ended too soon");
  }

  /**
   * Copies the child's output to standard error. An unread pipe would fill, and block the child.
   */
  private void relayOutput() {
    try {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        System.err.println(line);
      }
    } catch (IOException e) {
      // Ending the child closes the pipe.
    }
  }

  /** Runs an action, on another thread, if the child ends with a status other than 0. */
  public void onFailure(Runnable action) {
    inBackground(
        "weft-watch",
        () -> {
          if (process.onExit().join().exitValue() != 0) {
            action.run();
          }
        });
  }

  /** Waits for a child that has done its work to end, and throws unless it exits with status 0. */
  public void awaitSuccess() throws IOException {
    if (!endsWithin(EXIT_MILLIS)) {
      throw new IOException("The " + name + " did not end within " + EXIT_MILLIS + " ms");
    }
    checkNotFailed();
  }

  public void checkNotFailed() throws IOException {
    if (!process.isAlive() && process.exitValue() != 0) {
      throw new IOException("The " + name + " failed, with exit status " + process.exitValue());
    }
  }

  /** Asks the child to end and waits for it; kills it if it takes too long. */
  @Override
  public void close() {
    process.destroy();
    if (!endsWithin(ChildMain.SHUTDOWN_MILLIS)) {
      process.destroyForcibly();
    }
  }

  static void inBackground(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }

  private boolean endsWithin(long millis) {
    try {
      return process.waitFor(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
