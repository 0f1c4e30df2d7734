package io.weft.core.protocol;

import java.util.List;

/**
 * What a frame is. Each starts with an int, the length of the rest, and a byte, the kind's index
 * here. Ids of sessions, routes and consumers are chosen by the client.
 */
public enum FrameKind {
  /** To the node: {@code int call, Request}. Call 0 wants no answer. */
  CALL,
  /** To the client: {@code int call, Reply}. Call 0 is news that answers nothing. */
  ANSWER,
  /** To the node: {@code int session, int route, byte flags, message}. */
  SEND,
  /** To the client: {@code int session, long sequence}. All its sends up to there are safe. */
  CONFIRM,
  /** To the client: {@code int route, int bytes} more that it may send. */
  CREDIT,
  /**
   * To the client: {@code int consumer, int epoch, long delivery, long id, int count, message}. The
   * id is the message's in its queue: good in one journal if positive, else in one run of the node.
   */
  DELIVER,
  /** To the node: {@code int consumer, long delivery, int credit}. Acknowledges up to there. */
  ACK,
  /**
   * To the node: {@code int consumer, long keep, long from, long until}. The subscriber is done
   * with the log before {@code keep}, and wants the bytes in the range pushed.
   */
  FETCH,
  /**
   * To the client: {@code int consumer, long head, long position, bytes}. Empty, it is a notice.
   */
  LOG,
  /**
   * Either way: {@code int length}, then the fields of a {@link #SEND} or a {@link #DELIVER}, whose
   * message of that length follows in pieces.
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

  /** What a message takes from an allowance or a window: tiny ones cost memory too. */
  public static int cost(int messageLength) {
    return messageLength + 64;
  }
}
