package io.weft.cli.message;

import io.weft.cli.process.Console;
import io.weft.core.message.Address;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.message.WeftObjectMessage;
import io.weft.node.metric.Json;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes messages to standard output, each with one write. It never deserializes an object. */
public final class MessagePrinter {
  private final Console console;
  private final Form form;

  /** How a message is written. On a terminal, control characters are escaped in every form. */
  public enum Form {
    /** The body and a line end. */
    LINE,
    /** The body alone. */
    RAW,
    /** The whole message, on one line. */
    JSON
  }

  private record Body(String type, @Nullable Object value) {}

  public MessagePrinter(Console console, Form form) {
    this.console = console;
    this.form = form;
  }

  /** Prints a message, and returns once the operating system has accepted all the output. */
  public void print(Message message) throws IOException, JMSException {
    Body body = bodyOf(message);
    if (form == Form.JSON) {
      console.println(Json.line(describe(message, body)));
    } else if (console.isTerminal()) {
      console.println(escape(textOf(body.value())));
    } else if (form == Form.LINE) {
      console.println(textOf(body.value()));
    } else if (body.value() instanceof byte[] bytes) {
      console.write(bytes);
    } else {
      console.write(textOf(body.value()).getBytes(StandardCharsets.UTF_8));
    }
  }

  private static String textOf(@Nullable Object body) {
    if (body instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return body == null ? "" : body instanceof String text ? text : Json.line(body);
  }

  private static String escape(String text) {
    StringBuilder safe = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      safe.append(
          Json.isUnprintable(point)
              ? Json.line(Character.toString(point)).replace("\"", "")
              : Character.toString(point));
    }
    return safe.toString();
  }

  private static Body bodyOf(Message message) throws JMSException {
    if (message instanceof TextMessage text) {
      return new Body("text", text.getText());
    } else if (message instanceof BytesMessage bytes) {
      byte[] all = new byte[(int) bytes.getBodyLength()];
      bytes.readBytes(all);
      return new Body("bytes", all);
    } else if (message instanceof MapMessage map) {
      Map<String, @Nullable Object> values = new TreeMap<>();
      for (String name : names(map.getMapNames())) {
        values.put(name, map.getObject(name));
      }
      return new Body("map", values);
    } else if (message instanceof StreamMessage stream) {
      return new Body("stream", valuesOf(stream));
    } else if (message instanceof WeftObjectMessage object) {
      return new Body("object", object.serializedForm());
    }
    return new Body("none", null);
  }

  private static List<@Nullable Object> valuesOf(StreamMessage stream) throws JMSException {
    List<@Nullable Object> values = new ArrayList<>();
    try {
      while (true) {
        values.add(stream.readObject());
      }
    } catch (MessageEOFException end) {
      return values;
    }
  }

  private static List<String> names(Enumeration<?> names) {
    return Collections.list(names).stream().map(String::valueOf).toList();
  }

  private static Object describe(Message message, Body body) throws JMSException {
    Map<String, @Nullable Object> properties = new TreeMap<>();
    for (String name : names(message.getPropertyNames())) {
      properties.put(name, message.getObjectProperty(name));
    }
    Map<String, @Nullable Object> all = Json.object("id", message.getJMSMessageID());
    all.put("destination", addressOf(message.getJMSDestination()));
    all.put("timestamp", message.getJMSTimestamp());
    all.put("deliveryTime", message.getJMSDeliveryTime());
    all.put("expiration", message.getJMSExpiration());
    all.put("persistent", message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT);
    all.put("priority", message.getJMSPriority());
    all.put("redelivered", message.getJMSRedelivered());
    all.put("correlationId", message.getJMSCorrelationID());
    all.put("type", message.getJMSType());
    all.put("replyTo", addressOf(message.getJMSReplyTo()));
    all.put("properties", properties);
    all.put("bodyType", body.type());
    all.put("body", body.value());
    return all;
  }

  private static @Nullable Address addressOf(@Nullable Destination destination)
      throws JMSException {
    return destination == null ? null : WeftDestination.from(destination).address();
  }
}
