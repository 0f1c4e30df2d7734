package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.BodyType;
import io.weft.core.settings.Printable;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A message that holds a serialized object. Each read deserializes a copy of its own. */
public final class WeftObjectMessage extends WeftMessage implements ObjectMessage {
  private static final byte[] NO_OBJECT = new byte[0];

  private byte[] serialized = NO_OBJECT;

  /** A copy that was made to learn its class, kept for the read that follows. */
  private @Nullable Serializable inspected;

  WeftObjectMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
  }

  @Override
  public void setObject(@Nullable Serializable object) throws JMSException {
    checkBodyWritable();
    serialized = object == null ? NO_OBJECT : serialize(object);
    inspected = null;
  }

  private static byte[] serialize(Serializable object) throws MessageFormatException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw failure("serialize a " + object.getClass().getName(), e);
    }
    return bytes.toByteArray();
  }

  @Override
  public @Nullable Serializable getObject() throws MessageFormatException {
    Serializable object = inspected == null ? deserialize() : inspected;
    inspected = null;
    return object;
  }

  private @Nullable Serializable deserialize() throws MessageFormatException {
    Decoder body = isBodyReceived() ? receivedBody() : new Decoder(serialized);
    if (body.remaining() == 0) {
      return null;
    }
    try (ObjectInputStream in =
        new FilteredObjectInput(
            body.array(), body.position(), body.remaining(), context.classes())) {
      return (Serializable) in.readObject();
    } catch (IOException
        | ClassNotFoundException
        | RuntimeException
        | LinkageError
        | StackOverflowError e) {
      throw failure("deserialize the message's object", e);
    }
  }

  /** The object's serialized form, for whoever must show it without running its code. */
  public byte[] serializedForm() throws MessageFormatException {
    Decoder body = isBodyReceived() ? receivedBody() : new Decoder(serialized);
    return Arrays.copyOfRange(body.array(), body.position(), body.position() + body.remaining());
  }

  private static MessageFormatException failure(String action, Throwable cause) {
    String reason =
        cause instanceof ClassFilter.RefusedClassException
            ? cause.getMessage()
            : Printable.quote(cause.toString());
    return Errors.causedBy(new MessageFormatException("Cannot " + action + ": " + reason), cause);
  }

  @Override
  public void clearBody() {
    super.clearBody();
    serialized = NO_OBJECT;
    inspected = null;
  }

  @Override
  BodyType bodyType() {
    return BodyType.OBJECT;
  }

  @Override
  long writtenSize() {
    return serialized.length;
  }

  @Override
  void encodeBody(Encoder out) {
    out.putRaw(serialized, 0, serialized.length);
  }

  @Override
  @Nullable Class<?> bodyClass() throws MessageFormatException {
    inspected = getObject();
    return inspected == null ? null : inspected.getClass();
  }

  @Override
  @Nullable Object body() throws MessageFormatException {
    return getObject();
  }
}
