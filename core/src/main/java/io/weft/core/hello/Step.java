package io.weft.core.hello;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.util.Arrays;

/**
 * One message of the hello. After both ends have sent their magic and version:
 *
 * <pre>
 * client                      node
 *   Propose(scheme)  ──►
 *                    ◄──  Offer or Refusal
 *   (connects; if it cannot, or was refused, it may propose another)
 *   Confirm          ──►
 *                    ◄──  Ready or Refusal
 * </pre>
 *
 * A step is a byte for its kind, then its fields. A new kind needs no change to the framing.
 */
sealed interface Step {
  byte PROPOSE = 1;
  byte OFFER = 2;
  byte REFUSAL = 3;
  byte CONFIRM = 4;
  byte READY = 5;

  void encode(Encoder out);

  static Step decode(Decoder in) {
    byte kind = in.getByte();
    return switch (kind) {
      case PROPOSE -> new Propose(in.getText());
      case OFFER ->
          new Offer(Arrays.copyOfRange(in.array(), in.position(), in.position() + in.remaining()));
      case REFUSAL -> new Refusal(in.getText());
      case CONFIRM -> new Confirm();
      case READY -> new Ready(in.remaining() == 0 ? "" : in.getText());
      default -> throw new MalformedException("a hello message of the unknown kind " + kind);
    };
  }

  record Propose(String scheme) implements Step {
    @Override
    public void encode(Encoder out) {
      out.putByte(PROPOSE).putString(scheme);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
  record Offer(byte[] details) implements Step {
    @Override
    public void encode(Encoder out) {
      out.putByte(OFFER).putRaw(details, 0, details.length);
    }
  }

  record Refusal(String reason) implements Step {
    private static final int LONGEST = 1000;

    @Override
    public void encode(Encoder out) {
      out.putByte(REFUSAL).putString(reason.substring(0, Math.min(LONGEST, reason.length())));
    }
  }

  record Confirm() implements Step {
    @Override
    public void encode(Encoder out) {
      out.putByte(CONFIRM);
    }
  }

  /** The node's {@link Surroundings} come only with a TCP link. */
  record Ready(String surroundings) implements Step {
    @Override
    public void encode(Encoder out) {
      out.putByte(READY);
      if (!surroundings.isEmpty()) {
        out.putString(surroundings);
      }
    }
  }
}
