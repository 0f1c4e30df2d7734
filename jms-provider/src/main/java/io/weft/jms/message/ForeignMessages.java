package io.weft.jms.message;

import io.weft.jms.destination.WeftDestination;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies to and from the messages of other providers, through the standard interfaces alone. */
final class ForeignMessages {
  private static final int CHUNK = 8192;
  private static final Logger LOG = System.getLogger("io.weft.jms");

  private interface HeaderSetter {
    void set() throws JMSException;
  }

  private ForeignMessages() {}

  static WeftMessage copy(Message foreign, MessageContext context) throws JMSException {
    WeftMessage copy = copyBody(foreign, context);
    copy.setJMSType(foreign.getJMSType());
    copyCorrelationId(foreign, copy);
    copy.setJMSReplyTo(replyTo(foreign));
    for (String name : names(foreign.getPropertyNames())) {
      Object value = foreign.getObjectProperty(name);
      ValueChecks.checkPropertyValue(value);
      copy.store(name, value);
    }
    return copy;
  }

  static void copySentHeaders(WeftMessage from, Message foreign) {
    setIfAccepted(() -> foreign.setJMSMessageID(from.getJMSMessageID()));
    setIfAccepted(() -> foreign.setJMSDeliveryMode(from.getJMSDeliveryMode()));
    setIfAccepted(() -> foreign.setJMSPriority(from.getJMSPriority()));
    setIfAccepted(() -> foreign.setJMSTimestamp(from.getJMSTimestamp()));
    setIfAccepted(() -> foreign.setJMSExpiration(from.getJMSExpiration()));
    setIfAccepted(() -> foreign.setJMSDeliveryTime(from.getJMSDeliveryTime()));
    setIfAccepted(() -> foreign.setJMSDestination(from.getJMSDestination()));
  }

  /**
   * Sets a header, and only logs a refusal: an exception here could make the application send the
   * message twice.
   */
  private static void setIfAccepted(HeaderSetter setter) {
    try {
      setter.set();
    } catch (JMSException | RuntimeException | IncompatibleClassChangeError refused) {
      // The error comes from a JMS 1.1 message, which has no delivery time.
      LOG.log(
          Level.DEBUG, "Another provider's message refuses a header that sending sets", refused);
    }
  }

  /**
   * Copies the correlation id as text or as bytes. A provider may throw from the getter for the
   * other form.
   */
  private static void copyCorrelationId(Message foreign, WeftMessage copy) throws JMSException {
    String text;
    try {
      text = foreign.getJMSCorrelationID();
    } catch (JMSException | RuntimeException notText) {
      byte[] bytes = correlationBytes(foreign);
      if (bytes == null) {
        throw notText;
      }
      copy.setJMSCorrelationIDAsBytes(bytes);
      return;
    }
    if (text == null) {
      copy.setJMSCorrelationIDAsBytes(correlationBytes(foreign));
    } else {
      copy.setJMSCorrelationID(text);
    }
  }

  private static byte @Nullable [] correlationBytes(Message foreign) {
    try {
      return foreign.getJMSCorrelationIDAsBytes();
    } catch (JMSException | RuntimeException notBytes) {
      return null;
    }
  }

  /** The specification lets a provider drop a reply-to that it cannot express. */
  private static @Nullable Destination replyTo(Message foreign) throws JMSException {
    Destination replyTo = foreign.getJMSReplyTo();
    try {
      return replyTo == null ? null : WeftDestination.from(replyTo);
    } catch (InvalidDestinationException e) {
      return null;
    }
  }

  private static List<String> names(Enumeration<?> names) {
    return Collections.list(names).stream().map(String::valueOf).toList();
  }

  private static WeftMessage copyBody(Message foreign, MessageContext context) throws JMSException {
    if (foreign instanceof TextMessage text) {
      WeftTextMessage copy = Messages.createText(context);
      copy.setText(text.getText());
      return copy;
    }
    if (foreign instanceof ObjectMessage object) {
      WeftObjectMessage copy = Messages.createObject(context);
      copy.setObject(object.getObject());
      return copy;
    }
    if (foreign instanceof MapMessage map) {
      WeftMapMessage copy = Messages.createMap(context);
      for (String name : names(map.getMapNames())) {
        copy.setObject(name, map.getObject(name));
      }
      return copy;
    }
    if (foreign instanceof BytesMessage bytes) {
      return copyBytes(bytes, Messages.createBytes(context));
    }
    if (foreign instanceof StreamMessage stream) {
      return copyStream(stream, Messages.createStream(context));
    }
    return Messages.create(context);
  }

  private static WeftMessage copyBytes(BytesMessage foreign, WeftBytesMessage copy)
      throws JMSException {
    foreign.reset();
    byte[] chunk = new byte[CHUNK];
    for (int count = foreign.readBytes(chunk); count > 0; count = foreign.readBytes(chunk)) {
      copy.writeBytes(chunk, 0, count);
    }
    foreign.reset();
    return copy;
  }

  private static WeftMessage copyStream(StreamMessage foreign, WeftStreamMessage copy)
      throws JMSException {
    foreign.reset();
    try {
      while (true) {
        copy.writeObject(foreign.readObject());
      }
    } catch (MessageEOFException end) {
      foreign.reset();
      return copy;
    }
  }
}
