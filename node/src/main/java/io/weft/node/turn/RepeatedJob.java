package io.weft.node.turn;

/**
 * A job that is started again and again off the node's thread, but never while it is still running.
 * For the node's thread.
 */
public final class RepeatedJob {
  private final Host host;
  private final Runnable work;
  private boolean isRunning;

  public RepeatedJob(Host host, Runnable work) {
    this.host = host;
    this.work = work;
  }

  public void startUnlessRunning() {
    if (!isRunning) {
      isRunning = true;
      host.offload(
          () -> {
            work.run();
            return true;
          },
          done -> isRunning = false,
          failed -> isRunning = false);
    }
  }
}
