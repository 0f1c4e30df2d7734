package io.weft.core.hello;

import io.weft.core.codec.Capabilities;
import org.jspecify.annotations.Nullable;

/**
 * The state that one connection keeps across its attempts to connect: its purpose, its time limit,
 * and whether it has met a replica. One thread dials at a time.
 */
public final class DialState {
  /** Why the connection is made. */
  public enum Purpose {
    /** An application, which a replica serves only while it leads. */
    USE,
    /** An operator who only asks for metrics, which any replica gives. */
    MONITOR,
    /**
     * Another replica. With a password, it also refuses a node that cannot prove that it knows the
     * password.
     */
    REPLICATE
  }

  final Purpose purpose;

  long reachMillis = Long.MAX_VALUE;
  volatile boolean hasMetReplica;
  Capabilities capabilities = Capabilities.OWN;
  @Nullable MoveTicket moveTicket;

  public DialState(Purpose purpose) {
    this.purpose = purpose;
  }

  /**
   * Limits the wait for a node's protocol version to this time, even if {@code connectTimeout} is
   * longer.
   */
  public void reachWithin(long millis) {
    reachMillis = millis;
  }

  /** Whether a node has said that it is a replica. Any thread may call. */
  public boolean hasMetReplica() {
    return hasMetReplica;
  }

  /** That of the link that was made last, or null if that link cannot move. */
  public @Nullable MoveTicket moveTicket() {
    return moveTicket;
  }

  /** Those of the node that was reached last. */
  public Capabilities capabilities() {
    return capabilities;
  }
}
