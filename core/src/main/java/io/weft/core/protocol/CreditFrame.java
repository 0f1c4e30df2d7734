package io.weft.core.protocol;

import io.weft.core.codec.Decoder;

/** To the client: adds bytes to a route's producer credit. */
public final class CreditFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onCredit(int route, int bytes);
  }

  private CreditFrame() {}

  public static void write(FrameWriter out, int route, int bytes) {
    out.begin(FrameKind.CREDIT).putInt(route).putInt(bytes);
    out.end();
  }

  public static void read(Decoder frame, Handler handler) {
    handler.onCredit(frame.getInt(), frame.getInt());
  }
}
