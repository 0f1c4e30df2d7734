package io.weft.core.protocol;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;

/**
 * To a subscriber that reads the ring but hears no multicast: the head of the topic's log, and the
 * bytes just before it. Nobody has asked for them, so it may ignore them and read the ring.
 */
public final class NoticeFrame {
  /**
   * The most bytes worth sending unasked. More are left to an RDMA Read, which costs their sender
   * nothing.
   */
  public static final int MOST_BYTES = 4096;

  /** Takes the frame's fields. */
  public interface Handler {
    void onNotice(int consumer, long head, Decoder bytes);
  }

  private NoticeFrame() {}

  /** Begins a frame. The caller appends the bytes, and calls {@link FrameWriter#end}. */
  public static Encoder begin(FrameWriter out, int consumer, long head) {
    return out.begin(FrameKind.NOTICE).putInt(consumer).putLong(head);
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onNotice(frame.getInt(), frame.getLong(), frame);
  }
}
