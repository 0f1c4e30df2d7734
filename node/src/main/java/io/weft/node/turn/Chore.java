package io.weft.node.turn;

/** Work for the end of a turn, done once however often it was asked for. */
public final class Chore {
  final Runnable work;
  boolean due;

  public Chore(Runnable work) {
    this.work = work;
  }
}
