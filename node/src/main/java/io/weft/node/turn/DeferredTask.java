package io.weft.node.turn;

/** Work for the end of a turn, done once however often it was asked for. */
public final class DeferredTask {
  final Runnable work;
  boolean due;

  public DeferredTask(Runnable work) {
    this.work = work;
  }
}
