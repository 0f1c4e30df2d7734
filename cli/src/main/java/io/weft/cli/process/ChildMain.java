package io.weft.cli.process;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Objects;

/**
 * Where a {@link ChildJvm} starts: runs another class's {@code main}, and ends the process when
 * standard input closes. The system closes it when the parent ends, even if that is killed.
 */
final class ChildMain {
  static final long SHUTDOWN_MILLIS = 10_000;

  private ChildMain() {}

  /** Takes a name for errors, a class and that class's arguments. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    ChildJvm.inBackground("weft-tether", ChildMain::endWithParent);
    LogLines.install();
    // The parent reports progress.
    LogLines.showOnlyWarnings();
    Object rest = Arrays.copyOfRange(arguments, 2, arguments.length);
    try {
      Class.forName(arguments[1]).getMethod("main", String[].class).invoke(null, rest);
      System.exit(0);
    } catch (InvocationTargetException e) {
      System.exit(
          CommandRunner.report(
              System.err, arguments[0], Objects.requireNonNullElse(e.getCause(), e)));
    }
  }

  private static void endWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      CommandRunner.report(System.err, "standard input", e);
    }
    Thread exit = new Thread(() -> System.exit(1), "weft-exit");
    exit.start();
    // A shutdown hook that hangs must not keep the process.
    Quietly.join(exit, SHUTDOWN_MILLIS);
    Runtime.getRuntime().halt(1);
  }
}
