package io.weft.cli;

import io.weft.cli.process.Console;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Says on standard error how far a long command has come. A terminal gets one line that is redrawn
 * and at last erased, and a file or a pipe gets a new line now and then. A command that ends soon
 * shows nothing. For one thread.
 */
final class Progress implements AutoCloseable {
  private static final long FIRST_DRAW_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long LINE_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final String ERASE = "\r\u001b[K";

  private final PrintWriter err;
  private final boolean redraws;
  private final LongSupplier nanos;
  private long due;
  private boolean isDrawn;

  Progress(PrintWriter err) {
    this(err, Console.canRedrawErrors(), System::nanoTime);
  }

  Progress(PrintWriter err, boolean redraws, LongSupplier nanos) {
    this.err = err;
    this.redraws = redraws;
    this.nanos = nanos;
    due = nanos.getAsLong() + (redraws ? FIRST_DRAW_NANOS : LINE_NANOS);
  }

  /** Shows one short line of printable text if that is due, so it may be called at every step. */
  void update(String text) {
    long now = nanos.getAsLong();
    if (now - due < 0) {
      return;
    }
    if (redraws) {
      err.print(ERASE + text);
      isDrawn = true;
    } else {
      err.println(text);
    }
    err.flush();
    due = now + (redraws ? REDRAW_NANOS : LINE_NANOS);
  }

  /** Erases a terminal's line. Call it before the command prints its outcome. */
  @Override
  public void close() {
    if (isDrawn) {
      isDrawn = false;
      err.print(ERASE);
      err.flush();
    }
  }
}
