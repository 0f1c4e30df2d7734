package io.weft.bench;

import io.weft.bench.report.Label;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Tells which cell is running and how long the run has left: in one line that is rewritten each
 * second on a terminal, and elsewhere in a line for each cell.
 */
final class Progress implements AutoCloseable {
  private static final String ERASE = "\r\033[K";
  private static final int COLUMNS = 79;

  private final ScheduledExecutorService ticks = Executors.newSingleThreadScheduledExecutor();
  private final PrintStream out;
  private final boolean terminal;
  private final List<Cell> cells;
  private int current = -1;
  private long began;

  @SuppressWarnings("FutureReturnValueIgnored") // Closing cancels it.
  Progress(PrintStream out, boolean terminal, List<Cell> cells) {
    this.out = out;
    this.terminal = terminal;
    this.cells = cells;
    if (terminal) {
      ticks.scheduleAtFixedRate(this::show, 1, 1, TimeUnit.SECONDS);
    }
  }

  static Progress onStandardError(List<Cell> cells) {
    return new Progress(System.err, errorsGoToTerminal(), cells);
  }

  /** Java can tell only whether standard input and output are a terminal, but Linux knows more. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean errorsGoToTerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }

  synchronized void next() {
    current++;
    began = System.nanoTime();
    show();
  }

  private synchronized void show() {
    if (current < 0 || ticks.isShutdown()) {
      return;
    }
    Cell cell = cells.get(current);
    Label label = cell.label();
    long left =
        Math.max(0, seconds(cell) - Duration.ofNanos(System.nanoTime() - began).toSeconds());
    left += cells.stream().skip(current + 1L).mapToLong(Progress::seconds).sum();
    String line =
        String.format(
            Locale.ROOT,
            "[%d/%d, %d:%02d left] %s: %s",
            current + 1,
            cells.size(),
            left / 60,
            left % 60,
            label.subject(),
            label.row());
    if (terminal) {
      out.print(ERASE + line.substring(0, Math.min(line.length(), COLUMNS)));
      out.flush();
    } else {
      out.println(line);
    }
  }

  private static long seconds(Cell cell) {
    return cell.expectedTime().toSeconds();
  }

  @Override
  public synchronized void close() {
    ticks.shutdownNow();
    if (terminal) {
      out.print(ERASE);
      out.flush();
    }
  }
}
