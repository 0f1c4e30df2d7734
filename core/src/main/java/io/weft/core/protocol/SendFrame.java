package io.weft.core.protocol;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;

/**
 * To the node: a session's message for a route. For a large message it is a {@link
 * FrameKind#LARGE_MESSAGE} frame, which starts with the message's length and leaves its bytes to
 * fragments.
 */
public final class SendFrame {
  /** A flag: the sender waits for a {@link ConfirmFrame}. */
  public static final int CONFIRMED = 1;

  /** A flag: the message belongs to the session's transaction. */
  public static final int TRANSACTED = 2;

  /**
   * A flag of a persistent send: if no store keeps the message, the node may deliver and confirm it
   * without a sync. In return the client repeats it to a later run of the node only with {@link
   * #STORES_ONLY}.
   */
  public static final int SYNC_OPTIONAL = 4;

  /**
   * A flag: an earlier run of the node may have delivered the message without a record of that, so
   * only the queues and subscriptions that the journal keeps may get it.
   */
  public static final int STORES_ONLY = 8;

  private static final int FIELDS = 9;

  /** The bytes of a whole frame before its message. The last of them is the flags. */
  public static final int HEADER = Integer.BYTES + 1 + FIELDS;

  /** Takes the frame's fields. */
  public interface Handler {
    void onSend(int session, int route, int flags, Decoder message);

    void onLargeSend(int session, int route, int flags, int length);
  }

  private SendFrame() {}

  /** Begins a frame. The caller appends the message, and calls {@link FrameWriter#end}. */
  public static Encoder begin(FrameWriter out, int session, int route, int flags) {
    return putFields(out.begin(FrameKind.SEND), session, route, flags);
  }

  /** The same, at the end of an encoder that is no writer's. */
  public static Encoder begin(Encoder out, int session, int route, int flags) {
    return putFields(FrameWriter.begin(out, FrameKind.SEND), session, route, flags);
  }

  /** Begins a frame for a large message. The caller calls {@link FrameWriter#endLargeMessage}. */
  public static void beginLarge(FrameWriter out, int session, int route, int flags, int length) {
    putFields(out.begin(FrameKind.LARGE_MESSAGE).putInt(length), session, route, flags);
  }

  private static Encoder putFields(Encoder out, int session, int route, int flags) {
    int at = out.reserve(FIELDS);
    byte[] bytes = out.array();
    Bytes.putInt(bytes, at, session);
    Bytes.putInt(bytes, at + 4, route);
    bytes[at + 8] = (byte) flags;
    return out;
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onSend(frame.getInt(), frame.getInt(), frame.getByte(), frame);
  }

  public static void readLarge(Decoder frame, int maxMessageSize, Handler handler) {
    int length = LargeMessageAssembler.readLength(frame, maxMessageSize);
    handler.onLargeSend(frame.getInt(), frame.getInt(), frame.getByte(), length);
  }
}
