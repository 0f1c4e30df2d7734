package io.weft.client.engine;

import io.weft.core.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * A connection's route to one destination, with its producer credit: the bytes that it may still
 * send there.
 */
public final class ProducerRoute {
  final int id;
  final Address address;
  final PendingCall binding = new PendingCall();
  long credit;
  boolean closed;
  boolean used;
  boolean confirms;
  boolean unkept;
  @Nullable OutboundPaths paths;

  /** Set while its paths are linked ones, and already while those are being connected. */
  @Nullable LinkedSends linked;

  /**
   * A large message is being sent. A second one must wait, or it would take the producer credit
   * from small messages.
   */
  boolean uploading;

  /** How many senders are waiting on this route. */
  int holds;

  ProducerRoute(int id, Address address) {
    this.id = id;
    this.address = address;
  }

  /** Whether a message may be sent now. Any producer credit at all admits one whole message. */
  public boolean isOpen() {
    return credit > 0 && !closed;
  }

  /**
   * Whether a quota may refuse a send, so that even a non-persistent one must wait for its outcome.
   */
  public boolean needsConfirmation() {
    return confirms;
  }

  /** Whether no store keeps its messages, as far as the node has said. */
  public boolean isUnkept() {
    return unkept;
  }

  /** Whether its messages go straight to its destination's consumers. */
  public boolean isDirect() {
    return paths != null;
  }

  public boolean isUploading() {
    return uploading;
  }

  /** A closed route is replaced by asking {@link ProducerRoutes} again. */
  public boolean isClosed() {
    return closed;
  }

  public PendingCall binding() {
    return binding;
  }

  /** Keeps the route from being closed for lack of use, until {@link #release}. */
  public void hold() {
    holds++;
  }

  public void release() {
    holds--;
  }
}
