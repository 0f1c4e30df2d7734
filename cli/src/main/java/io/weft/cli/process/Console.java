package io.weft.cli.process;

import io.weft.core.settings.Printable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A command's environment and standard streams, which a test can replace to run the command in its
 * own process.
 *
 * @param out unbuffered, and unlike {@link System#out} it throws when a write fails
 * @param isTerminal whether {@code out} goes to a terminal
 * @param prompt asks for a password without showing it; empty if there is nobody to ask
 */
public record Console(
    Map<String, String> environment,
    InputStream in,
    OutputStream out,
    PrintStream err,
    boolean isTerminal,
    Function<String, Optional<String>> prompt) {

  public static Console ofProcess() {
    return new Console(
        System.getenv(),
        System.in,
        new FileOutputStream(FileDescriptor.out),
        System.err,
        writesToTerminal(1),
        question ->
            Optional.ofNullable(System.console())
                .map(console -> console.readPassword("%s", question))
                .map(String::new));
  }

  /** Whether this process's standard error is a terminal that can redraw a line. */
  public static boolean canRedrawErrors() {
    return writesToTerminal(2) && !"dumb".equals(System.getenv("TERM"));
  }

  /**
   * Whether a file descriptor is a terminal. Java has a console only if both input and output are
   * terminals, so {@code /proc} is checked first.
   */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean writesToTerminal(int descriptor) {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return device.matches("/dev/(pts/|tty|console|hvc).*");
    } catch (IOException e) {
      return System.console() != null;
    }
  }

  /** Returns an environment variable. An empty one counts as not set. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  /** Writes a line in UTF-8. */
  public void println(String line) throws IOException {
    write((line + System.lineSeparator()).getBytes(StandardCharsets.UTF_8));
  }

  public void write(byte[] bytes) throws IOException {
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw new IOException("Cannot write to standard output: " + Printable.reason(e), e);
    }
  }

  @Override
  public String toString() {
    return "Console";
  }
}
