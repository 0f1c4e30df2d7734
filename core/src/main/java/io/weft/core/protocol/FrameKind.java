package io.weft.core.protocol;

import io.weft.core.codec.Capabilities;
import io.weft.core.message.Envelope;
import java.util.List;

/**
 * The type of a frame. Each frame starts with an int, the length of the rest, and a byte, the
 * kind's index here. Ids of sessions, routes and consumers are chosen by the client.
 *
 * <p>Add new kinds at the end, and send them only to a peer that has the {@link Capabilities
 * capability}: a frame of an unknown kind ends the link.
 */
public enum FrameKind {
  /** See {@link CallFrame}. */
  CALL,
  /** See {@link AnswerFrame}. */
  ANSWER,
  /** See {@link SendFrame}. */
  SEND,
  /** See {@link ConfirmFrame}. */
  CONFIRM,
  /** See {@link CreditFrame}. */
  CREDIT,
  /** See {@link DeliverFrame}. */
  DELIVER,
  /** See {@link AckFrame}. */
  ACK,
  /** See {@link FetchFrame}. */
  FETCH,
  /** See {@link LogFrame}. */
  LOG,
  /** A {@link SendFrame} or a {@link DeliverFrame} whose message follows in fragments. */
  LARGE_MESSAGE,
  /** Either way: the next bytes of the oldest {@link #LARGE_MESSAGE} that is not whole. */
  FRAGMENT,
  /** See {@link NoticeFrame}. */
  NOTICE;

  /** The {@link #cost} of the smallest message, by which a number of messages becomes credit. */
  public static final int LEAST_COST = cost(Envelope.SIZE);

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
