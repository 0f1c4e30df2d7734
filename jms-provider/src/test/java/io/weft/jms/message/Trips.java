package io.weft.jms.message;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.settings.Settings;
import io.weft.jms.destination.WeftDestination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Arrays;

/** Takes messages through their encoding, as sending and receiving them does. */
final class Trips {
  static final MessageContext CONTEXT = context(Settings.DEFAULTS);
  static final WeftDestination ORDERS =
      WeftDestination.of(new Address(Address.Kind.QUEUE, "orders"), null);

  private Trips() {}

  static MessageContext context(Settings settings) {
    return new MessageContext(ClassFilter.from(settings), null);
  }

  static byte[] sent(Message message) throws JMSException {
    WeftMessage ours = Messages.adopt(message, CONTEXT);
    ours.stamp(ORDERS, false, 8, 100, 300, 200, 0xF, 9);
    Encoder out = new Encoder(0).putByte(-1);
    ours.encode(out);
    return Arrays.copyOfRange(out.array(), 1, out.size());
  }

  static WeftMessage decoded(byte[] bytes, MessageContext context) {
    Envelope.check(bytes, 0, bytes.length);
    return Messages.decode(bytes, context);
  }

  @SuppressWarnings("unchecked")
  static <M extends WeftMessage> M received(M message) throws JMSException {
    return (M) decoded(sent(message), CONTEXT);
  }
}
