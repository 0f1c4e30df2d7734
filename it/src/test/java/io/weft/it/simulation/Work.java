package io.weft.it.simulation;

/** One send, or one transaction: what its application was told, and what was seen of it. */
final class Work {
  enum State {
    /** The application has not asked for it to take effect. */
    OPEN,
    /** It has asked, and has no answer. If it dies, it never will. */
    ASKED,
    DONE,
    REFUSED
  }

  private final World world;
  private final String name;
  private State state = State.OPEN;
  private boolean tookEffect;
  private boolean cameUndone;
  private boolean isStranded;

  Work(World world, String name) {
    this.world = world;
    this.name = name;
  }

  void become(State next) {
    state = next;
    check();
  }

  /** Its application has died. */
  void orphan() {
    become(state == State.OPEN ? State.REFUSED : state);
  }

  /**
   * Its producer has died without closing, and a linked path may have been all that held its
   * message.
   */
  void strand() {
    isStranded = world.isLinked;
  }

  boolean isStranded() {
    return isStranded;
  }

  /** Something that it sent has arrived. */
  void onEffect() {
    tookEffect = true;
    check();
  }

  /** Something that it consumed is back in its queue. */
  void onUndone() {
    cameUndone = true;
    check();
  }

  boolean hasHappened() {
    return state == State.DONE || tookEffect;
  }

  /** Whether nothing has shown yet if it happened. */
  boolean isInDoubt() {
    return state == State.ASKED && !tookEffect && !cameUndone;
  }

  private void check() {
    world.check(!tookEffect || state != State.OPEN, "A message arrived before its commit", this);
    world.check(
        !tookEffect || state != State.REFUSED, "A rejected or rolled back message arrived", this);
    world.check(
        !cameUndone || state != State.DONE, "A committed message was delivered again", this);
    world.check(!cameUndone || !tookEffect, "A transaction sent but did not consume", this);
  }

  @Override
  public String toString() {
    return name + " (" + state + ")";
  }
}
