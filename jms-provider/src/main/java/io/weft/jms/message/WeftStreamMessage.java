package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.BodyType;
import io.weft.core.message.Values;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message of typed values in a row. A read that fails leaves its field to be read again. */
public final class WeftStreamMessage extends SequentialMessage implements StreamMessage {
  /** The encoded size of the field that was last peeked at. */
  private int peekedSize;

  /** What is left of the field that {@link #readBytes} has started on. */
  private @Nullable ByteBuffer openField;

  WeftStreamMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
  }

  private @Nullable Object peek() throws JMSException {
    if (openField != null && openField.hasRemaining()) {
      throw new MessageFormatException("Call readBytes until the current field has been read");
    }
    openField = null;
    Decoder in = reader(1);
    Decoder ahead = new Decoder(in.array(), in.position(), in.remaining());
    try {
      Object value = Values.read(ahead);
      peekedSize = ahead.position() - in.position();
      return value;
    } catch (MalformedException e) {
      throw damaged(e);
    }
  }

  private void passField() throws JMSException {
    reader().skip(peekedSize);
  }

  private <T> T taken(T converted) throws JMSException {
    passField();
    return converted;
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return taken(Conversions.toBoolean(peek()));
  }

  @Override
  public byte readByte() throws JMSException {
    return taken(Conversions.toByte(peek()));
  }

  @Override
  public short readShort() throws JMSException {
    return taken(Conversions.toShort(peek()));
  }

  @Override
  public int readInt() throws JMSException {
    return taken(Conversions.toInt(peek()));
  }

  @Override
  public long readLong() throws JMSException {
    return taken(Conversions.toLong(peek()));
  }

  @Override
  public float readFloat() throws JMSException {
    return taken(Conversions.toFloat(peek()));
  }

  @Override
  public double readDouble() throws JMSException {
    return taken(Conversions.toDouble(peek()));
  }

  @Override
  public char readChar() throws JMSException {
    return taken(Conversions.toChar(peek()));
  }

  @Override
  public @Nullable String readString() throws JMSException {
    String text = Conversions.toText(peek());
    passField();
    return text;
  }

  @Override
  public @Nullable Object readObject() throws JMSException {
    Object value = peek();
    passField();
    return value;
  }

  @Override
  public int readBytes(byte[] value) throws JMSException {
    if (openField == null) {
      byte[] field = Conversions.toBytes(peek());
      passField();
      if (field == null) {
        return -1;
      }
      openField = ByteBuffer.wrap(field);
    } else if (!openField.hasRemaining()) {
      openField = null;
      return -1;
    }
    int count = Math.min(value.length, openField.remaining());
    openField.get(value, 0, count);
    if (count < value.length) {
      openField = null;
    }
    return count;
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeString(@Nullable String value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte @Nullable [] value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    Objects.checkFromIndexSize(offset, length, value.length);
    writeObject(Arrays.copyOfRange(value, offset, offset + length));
  }

  @Override
  public void writeObject(@Nullable Object value) throws JMSException {
    Encoder out = writer();
    ValueChecks.checkBodyValue(value);
    Values.write(out, value);
  }

  @Override
  public void reset() {
    super.reset();
    openField = null;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    openField = null;
  }

  @Override
  BodyType bodyType() {
    return BodyType.STREAM;
  }

  @Override
  Class<?> bodyClass() throws MessageFormatException {
    throw new MessageFormatException("The body of a StreamMessage can only be read field by field");
  }
}
