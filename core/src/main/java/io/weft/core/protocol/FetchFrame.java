package io.weft.core.protocol;

import io.weft.core.codec.Decoder;

/**
 * To the node: a subscriber is done with the log before {@code keep}, and wants the bytes in a
 * range pushed.
 */
public final class FetchFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onFetch(int consumer, long keep, long from, long until);
  }

  private FetchFrame() {}

  public static void write(FrameWriter out, int consumer, long keep, long from, long until) {
    out.begin(FrameKind.FETCH).putInt(consumer).putLong(keep).putLong(from).putLong(until);
    out.end();
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onFetch(frame.getInt(), frame.getLong(), frame.getLong(), frame.getLong());
  }
}
