package io.weft.core.protocol;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.UnknownCodeException;
import io.weft.core.settings.Printable;

/** To the node: a call's number and its {@link Request}. Call 0 wants no answer. */
public final class CallFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    /** {@code size} is the request's, in bytes. */
    void onCall(int call, int size, Request request);

    /** Takes a request of a later release, which {@code what} describes. */
    void onUnknownCall(int call, String what);
  }

  private CallFrame() {}

  public static void write(FrameWriter out, int call, Request request) {
    Request.CODEC.write(request, out.begin(FrameKind.CALL).putInt(call));
    out.end();
  }

  public static void read(Decoder frame, Handler handler) {
    int call = frame.getInt();
    int size = frame.remaining();
    Request request;
    try {
      request = Request.CODEC.read(frame);
    } catch (UnknownCodeException e) {
      handler.onUnknownCall(call, Printable.reason(e));
      return;
    }
    handler.onCall(call, size, request);
  }
}
