package io.weft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.Settings;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.function.Executable;

/**
 * A node checks only a message's fixed header. Whatever follows it, the node's readers do not
 * throw, and an application gets nothing but a {@link JMSException}.
 */
final class MessageTarget implements Target {
  static final MessageSelector SELECTOR =
      assertDoesNotThrow(
          () ->
              MessageSelector.compile(
                  "s LIKE 'a%b' OR JMSType = 'x' OR JMSCorrelationID IN ('y') OR n * 2 > 0"));

  private static final MessageContext CONTEXT =
      new MessageContext(ClassFilter.from(Settings.DEFAULTS), null);

  @Override
  public List<byte[]> seeds() throws JMSException {
    TextMessage text = Messages.createText(CONTEXT);
    text.setText("Grüße, 世界");
    BytesMessage bytes = Messages.createBytes(CONTEXT);
    bytes.writeUTF("text");
    MapMessage map = Messages.createMap(CONTEXT);
    StreamMessage stream = Messages.createStream(CONTEXT);
    for (Object value : List.of(true, (byte) 1, (short) 2, 'c', 3, 4L, 5f, 6d, "s", new byte[2])) {
      map.setObject(value.getClass().getSimpleName(), value);
      stream.writeObject(value);
    }
    ObjectMessage object = Messages.createObject(CONTEXT);
    object.setObject(new ArrayList<>(List.of("a", 1, new int[2], new HashMap<>(Map.of(1, 2)))));
    List<byte[]> seeds = new ArrayList<>();
    for (Message message : List.of(Messages.create(CONTEXT), text, bytes, map, stream, object)) {
      message.setJMSType("type");
      message.setJMSCorrelationID("id");
      message.setJMSReplyTo(WeftDestination.of(Samples.TOPIC, null));
      message.setStringProperty("s", "世界");
      message.setDoubleProperty("n", 1);
      seeds.add(encode(message));
    }
    return seeds;
  }

  private static byte[] encode(Message message) throws JMSException {
    WeftMessage ours = Messages.adopt(message, CONTEXT);
    ours.stamp(WeftDestination.of(Samples.QUEUE, null), true, 4, 1, 0, 1, 1, 1);
    Encoder out = new Encoder(0);
    ours.encode(out);
    return out.toArray();
  }

  @Override
  public void run(byte[] input) {
    try {
      Envelope.check(input, 0, input.length);
    } catch (MalformedException refused) {
      return;
    }
    MessageView view = new MessageView().wrap(input, 0, input.length);
    SELECTOR.matches(view, 1);
    view.destination();
    view.property("s");
    byte[] rerouted = view.rerouted(Set.of(), Map.of("why", "dead"));
    Envelope.check(rerouted, 0, rerouted.length);

    Message message = Messages.decode(input, CONTEXT);
    Objects.requireNonNull(message.toString());
    List.<Executable>of(
            message::getJMSDestination,
            message::getJMSReplyTo,
            message::getJMSCorrelationID,
            message::getJMSCorrelationIDAsBytes,
            message::getJMSType,
            message::getPropertyNames,
            () -> message.getStringProperty("n"),
            () -> readBody(message),
            () -> encode(message))
        .forEach(MessageTarget::attempt);
  }

  private static void readBody(Message message) throws JMSException {
    if (message instanceof StreamMessage stream) {
      while (true) {
        stream.readObject();
      }
    } else if (message instanceof BytesMessage bytes) {
      bytes.readUTF();
    }
    message.getBody(Object.class);
  }

  private static void attempt(Executable read) {
    try {
      read.execute();
    } catch (JMSException refused) {
      Objects.requireNonNull(refused.getMessage());
    } catch (Throwable other) {
      throw new AssertionError("Reading a message threw what JMS does not allow", other);
    }
  }
}
