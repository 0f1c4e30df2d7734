package io.weft.core.protocol;

import io.weft.core.codec.Decoder;

/** To the client: a session's sends up to a sequence number are safe. */
public final class ConfirmFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onConfirm(int session, long sequence);
  }

  private ConfirmFrame() {}

  public static void write(FrameWriter out, int session, long sequence) {
    out.begin(FrameKind.CONFIRM).putInt(session).putLong(sequence);
    out.end();
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onConfirm(frame.getInt(), frame.getLong());
  }
}
