package io.weft.jms.message;

import io.weft.client.Acknowledger;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.BodyType;
import io.weft.core.message.Encodable;
import io.weft.core.message.Envelope;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message with no body, and the base of those that have one. A received message owns its bytes
 * and decodes only what is asked for. Not thread-safe.
 */
public class WeftMessage extends PropertyFields implements Encodable {
  /** Whether the body is still the one that arrived, which cannot be changed but only cleared. */
  private boolean bodyReceived;

  private @Nullable Acknowledger acknowledger;

  WeftMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
    bodyReceived = received != null;
  }

  /** Appends this message, which has been stamped, and leaves it as it is. */
  @Override
  public final void encode(Encoder out) {
    encodeHead(out);
    if (bodyReceived) {
      int offset = Envelope.bodyOffset(received, 0);
      out.putRaw(received, offset, received.length - offset);
    } else {
      encodeBody(out);
    }
  }

  /** Like {@link #encode}, but stops where the body starts. */
  public final void encodeHead(Encoder out) {
    writeHead(out, bodyType());
  }

  /** The encoded body, which nothing will change. It is copied only if it must be. */
  public final ByteBuffer frozenBody() {
    Decoder body = bodyReceived ? receivedBody() : writtenBody();
    return ByteBuffer.wrap(body.array(), body.position(), body.remaining());
  }

  /** A body that was written here, in bytes that nothing will change. */
  Decoder writtenBody() {
    Encoder out = new Encoder(0);
    encodeBody(out);
    return new Decoder(out.array(), 0, out.size());
  }

  /** An estimate of the body's encoded size, which never exceeds the true size. */
  public final long bodySize() {
    return bodyReceived ? received.length - Envelope.bodyOffset(received, 0) : writtenSize();
  }

  /** {@link #bodySize} of a body that was written here. */
  long writtenSize() {
    return 0;
  }

  /** Sets what a consumer sets as it hands a message over; a count of 0 sets no count. */
  public final void markDelivered(
      int deliveryCount, boolean redelivered, @Nullable Acknowledger acknowledger) {
    setDeliveryCount(deliveryCount);
    setJMSRedelivered(redelivered);
    this.acknowledger = acknowledger;
  }

  /** Whether {@code receiveBody} may return this message's body: it has one, of this type. */
  public final boolean hasBodyFor(Class<?> type) {
    try {
      Class<?> actual = bodyClass();
      return actual != null && type.isAssignableFrom(actual);
    } catch (MessageFormatException e) {
      return false;
    }
  }

  BodyType bodyType() {
    return BodyType.NONE;
  }

  /** Appends a body that was written here, not received. */
  void encodeBody(Encoder out) {}

  /** The class of what {@link #body} would return, or null if there is no body. */
  @Nullable Class<?> bodyClass() throws MessageFormatException {
    return null;
  }

  /** The body, for the application to keep; asked for only after {@link #bodyClass}. */
  @Nullable Object body() throws MessageFormatException {
    return null;
  }

  final boolean isBodyReceived() {
    return bodyReceived;
  }

  final Decoder receivedBody() {
    int offset = Envelope.bodyOffset(received, 0);
    return new Decoder(received, offset, received.length - offset);
  }

  final void checkBodyWritable() throws MessageNotWriteableException {
    if (bodyReceived) {
      throw readOnlyBody();
    }
  }

  static MessageNotWriteableException readOnlyBody() {
    return new MessageNotWriteableException("The body is read-only; call clearBody first");
  }

  @Override
  public void clearBody() {
    bodyReceived = false;
  }

  @Override
  public final <T> @Nullable T getBody(Class<T> type) throws JMSException {
    Class<?> actual = bodyClass();
    if (actual != null && !type.isAssignableFrom(actual)) {
      throw new MessageFormatException(
          "The body is a " + actual.getTypeName() + ", not a " + type.getTypeName());
    }
    return type.cast(body());
  }

  @Override
  @SuppressWarnings("rawtypes") // The interface declares it so.
  public final boolean isBodyAssignableTo(Class type) {
    Class<?> wanted = type;
    try {
      Class<?> actual = bodyClass();
      return actual == null || wanted.isAssignableFrom(actual);
    } catch (MessageFormatException e) {
      return false;
    }
  }

  @Override
  public final void acknowledge() throws JMSException {
    if (acknowledger != null) {
      Errors.run(acknowledger::acknowledge);
    }
  }

  /** Names the message, and shows nothing of what it holds. */
  @Override
  public final String toString() {
    return getClass().getSimpleName()
        + " "
        + Objects.requireNonNullElse(getJMSMessageID(), "(not sent)");
  }
}
