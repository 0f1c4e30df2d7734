package io.weft.core.selector;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageView;
import io.weft.core.message.MessageWriter;
import java.util.Map;

/** The three values of a condition. */
enum Truth {
  TRUE,
  FALSE,
  UNKNOWN;

  static final int DELIVERY_COUNT = 3;

  /** A selector only tells whether it is true, so its negation is asked too. */
  static Truth of(String condition, Map<String, Object> properties) throws SelectorException {
    MessageView message = message(properties);
    if (MessageSelector.compile(condition).matches(message, DELIVERY_COUNT)) {
      return TRUE;
    }
    MessageSelector negation = MessageSelector.compile("NOT (" + condition + ")");
    return negation.matches(message, DELIVERY_COUNT) ? FALSE : UNKNOWN;
  }

  static MessageView message(Map<String, Object> properties) {
    Address queue = new Address(Address.Kind.QUEUE, "q");
    MessageWriter writer =
        new MessageWriter(new Encoder(0), BodyType.NONE, queue, null, "request", null)
            .persistent(true)
            .priority(7)
            .timestamp(5_000_000_000L)
            .id(1, 2);
    properties.forEach(writer::property);
    byte[] bytes = writer.body().toArray();
    return new MessageView().wrap(bytes, 0, bytes.length);
  }
}
