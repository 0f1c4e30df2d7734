package io.weft.core.protocol;

import io.weft.core.codec.Decoder;

/** To the node: acknowledges a consumer's messages up to a delivery, and adds to its window. */
public final class AckFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onAck(int consumer, long delivery, int credit);
  }

  private AckFrame() {}

  public static void write(FrameWriter out, int consumer, long delivery, int credit) {
    out.begin(FrameKind.ACK).putInt(consumer).putLong(delivery).putInt(credit);
    out.end();
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onAck(frame.getInt(), frame.getLong(), frame.getInt());
  }
}
