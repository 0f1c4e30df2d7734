package io.weft.core.protocol;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;

/**
 * To the client: a queue's message for a consumer. A large one has a frame as in {@link SendFrame}.
 *
 * <pre>
 * int  consumer
 * int  epoch     how often the consumer has given back what it had fetched ahead
 * long delivery  the number by which the consumer settles the message
 * long id        the message's in its queue: if positive it is valid as long as the journal,
 *                and otherwise for one run of the node
 * int  count     its JMSXDeliveryCount
 * </pre>
 */
public final class DeliverFrame {
  private static final int FIELDS = 28;

  /** Takes the frame's fields. */
  public interface Handler {
    void onDeliver(int consumer, int epoch, long delivery, long id, int count, Decoder message);

    void onLargeDeliver(int consumer, int epoch, long delivery, long id, int count, int length);
  }

  private DeliverFrame() {}

  /** Begins a frame. The caller appends the message, and calls {@link FrameWriter#end}. */
  public static Encoder begin(
      FrameWriter out, int consumer, int epoch, long delivery, long id, int count) {
    return putFields(out.begin(FrameKind.DELIVER), consumer, epoch, delivery, id, count);
  }

  /** Begins a frame for a large message. The caller calls {@link FrameWriter#endLargeMessage}. */
  public static void beginLarge(
      FrameWriter out, int consumer, int epoch, long delivery, long id, int count, int length) {
    putFields(
        out.begin(FrameKind.LARGE_MESSAGE).putInt(length), consumer, epoch, delivery, id, count);
  }

  private static Encoder putFields(
      Encoder out, int consumer, int epoch, long delivery, long id, int count) {
    int at = out.reserve(FIELDS);
    byte[] bytes = out.array();
    Bytes.putInt(bytes, at, consumer);
    Bytes.putInt(bytes, at + 4, epoch);
    Bytes.putLong(bytes, at + 8, delivery);
    Bytes.putLong(bytes, at + 16, id);
    Bytes.putInt(bytes, at + 24, count);
    return out;
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onDeliver(
        frame.getInt(), frame.getInt(), frame.getLong(), frame.getLong(), frame.getInt(), frame);
  }

  public static void readLarge(Decoder frame, int largest, Handler handler) {
    int length = LargeMessageAssembler.readLength(frame, largest);
    handler.onLargeDeliver(
        frame.getInt(), frame.getInt(), frame.getLong(), frame.getLong(), frame.getInt(), length);
  }
}
