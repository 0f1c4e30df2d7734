package io.weft.core.hello;

import io.weft.core.codec.Capabilities;
import org.jspecify.annotations.Nullable;

/**
 * The state that one connection keeps across its attempts to connect: its purpose, and whether it
 * has met a replica. One thread dials at a time.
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
    REPLICATE,
    /** Another replica, which may not have been given the group's secret yet. */
    REPLICATE_UNPROVEN
  }

  final Purpose purpose;

  volatile boolean hasMetReplica;
  volatile int partition;
  long group;
  long process;
  boolean wantsSharing;
  Capabilities capabilities = Capabilities.OWN;
  @Nullable MoveTicket moveTicket;

  public DialState(Purpose purpose) {
    this.purpose = purpose;
  }

  /**
   * Has later hellos ask for this partition, or for {@link io.weft.core.protocol.Partitioning#ANY}.
   * Until then they ask for partition 0. Any thread may call.
   */
  public void want(int wanted) {
    partition = wanted;
  }

  /** Lets the node answer later hellos with a shared link. Call it before the first. */
  public void allowSharing() {
    wantsSharing = true;
  }

  /** Names the process that the last link leads to if that link is a shared one, and else is 0. */
  public long process() {
    return process;
  }

  /** The partition that hellos ask for. */
  public int partition() {
    return partition;
  }

  /** Whether a node has said that it is a replica. Any thread may call. */
  public boolean hasMetReplica() {
    return hasMetReplica;
  }

  /** That of the link that was made last, or null if that link cannot move. */
  public @Nullable MoveTicket moveTicket() {
    return moveTicket;
  }

  /** The group of the replica that the last {@link DialRound} linked to, or 0. */
  public long group() {
    return group;
  }

  /** Those of the node that was reached last. */
  public Capabilities capabilities() {
    return capabilities;
  }
}
