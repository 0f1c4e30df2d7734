package io.weft.core.protocol;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;

/**
 * To the client: the head of a topic's log, and its bytes from a position on. Without bytes, it is
 * a notice.
 */
public final class LogFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onLog(int consumer, long head, long position, Decoder bytes);
  }

  private LogFrame() {}

  /** Begins a frame. The caller appends the bytes, and calls {@link FrameWriter#end}. */
  public static Encoder begin(FrameWriter out, int consumer, long head, long position) {
    return out.begin(FrameKind.LOG).putInt(consumer).putLong(head).putLong(position);
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onLog(frame.getInt(), frame.getLong(), frame.getLong(), frame);
  }
}
