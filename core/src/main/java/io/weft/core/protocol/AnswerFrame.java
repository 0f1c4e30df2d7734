package io.weft.core.protocol;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.UnknownCodeException;

/** To the client: a call's number and its {@link Reply}. Call 0 marks a notification. */
public final class AnswerFrame {
  /** Takes the frame's fields. */
  public interface Handler {
    void onAnswer(int call, Reply reply);
  }

  private AnswerFrame() {}

  public static void write(FrameWriter out, int call, Reply reply) {
    Reply.CODEC.write(reply, out.begin(FrameKind.ANSWER).putInt(call));
    out.end();
  }

  /** An answer of a later release fails its call, and such a notification is skipped. */
  public static void read(Decoder frame, Handler handler) {
    int call = frame.getInt();
    Reply reply;
    try {
      reply = Reply.CODEC.read(frame);
    } catch (UnknownCodeException e) {
      if (call == 0) {
        return;
      }
      reply =
          new Reply.Failed(
              ErrorCode.UNSUPPORTED,
              "The node answered with "
                  + e.getMessage()
                  + ", which this client does not know. Upgrade the client");
    }
    handler.onAnswer(call, reply);
  }
}
