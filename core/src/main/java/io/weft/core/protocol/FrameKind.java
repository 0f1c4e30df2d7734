package io.weft.core.protocol;

import java.util.List;

/**
 * The type of a frame. Each frame starts with an int, the length of the rest, and a byte, the
 * kind's index here. Ids of sessions, routes and consumers are chosen by the client.
 */
public enum FrameKind {
  /** To the node: {@code int call, Request}. Call 0 wants no answer. */
  CALL,
  /** To the client: {@code int call, Reply}. Call 0 marks an unsolicited reply. */
  ANSWER,
  /** To the node: {@code int session, int route, byte flags, message}. */
  SEND,
  /**
   * To the client: {@code int session, long sequence}. The session's sends up to that sequence are
   * safe.
   */
  CONFIRM,
  /** To the client: {@code int route, int bytes}. Adds to the route's producer credit. */
  CREDIT,
  /**
   * To the client: {@code int consumer, int epoch, long delivery, long id, int count, message}. The
   * id is the message's in its queue: if positive it is valid as long as the journal, and otherwise
   * for one run of the node.
   */
  DELIVER,
  /**
   * To the node: {@code int consumer, long delivery, int credit}. Acknowledges up to that delivery.
   */
  ACK,
  /**
   * To the node: {@code int consumer, long keep, long from, long until}. The subscriber is done
   * with the log before {@code keep}, and wants the bytes in the range pushed.
   */
  FETCH,
  /**
   * To the client: {@code int consumer, long head, long position, bytes}. Without bytes, it is a
   * notice.
   */
  LOG,
  /**
   * Either way: {@code int length}, then the fields of a {@link #SEND} or a {@link #DELIVER}, whose
   * message of that length follows in fragments.
   */
  LARGE_MESSAGE,
  /** Either way: the next bytes of the oldest {@link #LARGE_MESSAGE} that is not whole. */
  FRAGMENT;

  /** A flag of {@link #SEND}: the sender waits for a {@link #CONFIRM}. */
  public static final int CONFIRMED = 1;

  /** A flag of {@link #SEND}: the message belongs to the session's transaction. */
  public static final int TRANSACTED = 2;

  static final List<FrameKind> ALL = List.of(values());

  @SuppressWarnings("EnumOrdinal") // The order is the protocol.
  int code() {
    return ordinal();
  }

  /**
   * The bytes that a message takes from producer credit or a consumer's window. The fixed overhead
   * is there because tiny messages cost memory too.
   */
  public static int cost(int messageLength) {
    return messageLength + 64;
  }
}
