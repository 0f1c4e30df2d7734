package io.weft.client.session;

import io.weft.client.engine.Engine;
import io.weft.core.wait.Deadline;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/**
 * Logs the gaps in a connection's subscriptions. The policy {@code drop} can cause a flood of them,
 * so at most one in ten seconds is a warning. Needs the lock.
 */
final class GapLog implements Consumer<String> {
  private static final long PAUSE_MILLIS = 10_000;

  private Deadline quiet = Deadline.afterMillis(0);

  @Override
  public void accept(String reason) {
    boolean due = quiet.hasPassed();
    Engine.LOG.log(due ? Level.WARNING : Level.DEBUG, reason);
    quiet = due ? Deadline.afterMillis(PAUSE_MILLIS) : quiet;
  }
}
