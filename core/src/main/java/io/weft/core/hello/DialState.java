package io.weft.core.hello;

/** How one connection goes about its hellos, and what it has learnt. One thread dials at a time. */
public final class DialState {
  /** Who calls. */
  public enum Purpose {
    /** An application, which a replica serves only while it leads. */
    USE,
    /** An operator who only asks for figures, which any replica gives. */
    VISIT,
    /** Another replica. With a password, it also refuses a node that does not prove to know it. */
    REPLICATE
  }

  final Purpose purpose;

  long reachMillis = Long.MAX_VALUE;
  volatile boolean hasMetReplica;

  public DialState(Purpose purpose) {
    this.purpose = purpose;
  }

  /** Gives up on a node that has not greeted by then, even if {@code connectTimeout} is longer. */
  public void reachWithin(long millis) {
    reachMillis = millis;
  }

  /** Whether a node has said that it is a replica. Any thread may call. */
  public boolean hasMetReplica() {
    return hasMetReplica;
  }
}
