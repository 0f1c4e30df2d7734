package io.weft.jms.message;

import io.weft.client.IncomingMessage;
import io.weft.core.message.Envelope;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/** Makes messages: empty, from bytes, or from another provider's. */
public final class Messages {
  private Messages() {}

  public static WeftMessage create(MessageContext context) {
    return new WeftMessage(context, null);
  }

  public static WeftTextMessage createText(MessageContext context) {
    return new WeftTextMessage(context, null);
  }

  public static WeftBytesMessage createBytes(MessageContext context) {
    return new WeftBytesMessage(context, null);
  }

  public static WeftMapMessage createMap(MessageContext context) {
    return new WeftMapMessage(context, null);
  }

  public static WeftStreamMessage createStream(MessageContext context) {
    return new WeftStreamMessage(context, null);
  }

  public static WeftObjectMessage createObject(MessageContext context) {
    return new WeftObjectMessage(context, null);
  }

  /**
   * A read-only message over bytes that have passed {@link Envelope#check}. It keeps the array and
   * never changes it. Damage shows as a {@link MessageFormatException} when that part is read.
   */
  public static WeftMessage decode(byte[] owned, MessageContext context) {
    return switch (Envelope.bodyType(owned, 0)) {
      case NONE -> new WeftMessage(context, owned);
      case TEXT -> new WeftTextMessage(context, owned);
      case BYTES -> new WeftBytesMessage(context, owned);
      case MAP -> new WeftMapMessage(context, owned);
      case STREAM -> new WeftStreamMessage(context, owned);
      case OBJECT -> new WeftObjectMessage(context, owned);
    };
  }

  /**
   * Like {@link #decode(byte[], MessageContext)}, with what a consumer sets as it hands a message
   * over.
   */
  public static WeftMessage decode(IncomingMessage incoming, MessageContext context) {
    WeftMessage message = decode(incoming.message(), context);
    message.markDelivered(incoming.count(), incoming.count() > 1, incoming.acknowledger());
    if (incoming.missed() != 0) {
      message.putProviderProperty("JMS_WeftMissed", incoming.missed());
    }
    return message;
  }

  /**
   * The message to send: Weft's own as it is, or a copy of another provider's. Stamping and
   * encoding what this returns cannot meet damaged bytes.
   */
  public static WeftMessage adopt(@Nullable Message message, MessageContext context)
      throws JMSException {
    if (message instanceof WeftMessage ours) {
      ours.unpackHeaders();
      ours.unpackProperties();
      return ours;
    }
    if (message == null) {
      throw new MessageFormatException("The message to send is null");
    }
    return ForeignMessages.copy(message, context);
  }

  /** Gives another provider's message the headers that sending its copy has set. */
  public static void copyHeaders(WeftMessage from, Message foreign) throws JMSException {
    ForeignMessages.copySentHeaders(from, foreign);
  }
}
