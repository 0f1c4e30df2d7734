package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.jms.error.Errors;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message of plain bytes, with numbers and text laid out as {@link DataOutputStream} does. */
public final class WeftBytesMessage extends SequentialMessage implements BytesMessage {
  WeftBytesMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
  }

  @Override
  public long getBodyLength() throws JMSException {
    Decoder in = reader();
    int start = isBodyReceived() ? Envelope.bodyOffset(received, 0) : 0;
    return (long) in.position() - start + in.remaining();
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return readByte() != 0;
  }

  @Override
  public byte readByte() throws JMSException {
    return reader(Byte.BYTES).getByte();
  }

  @Override
  public int readUnsignedByte() throws JMSException {
    return readByte() & 0xFF;
  }

  @Override
  public short readShort() throws JMSException {
    return (short) readUnsignedShort();
  }

  @Override
  public int readUnsignedShort() throws JMSException {
    Decoder in = reader(Short.BYTES);
    return (in.getByte() & 0xFF) << 8 | (in.getByte() & 0xFF);
  }

  @Override
  public char readChar() throws JMSException {
    return (char) readUnsignedShort();
  }

  @Override
  public int readInt() throws JMSException {
    return Integer.reverseBytes(reader(Integer.BYTES).getInt());
  }

  @Override
  public long readLong() throws JMSException {
    return Long.reverseBytes(reader(Long.BYTES).getLong());
  }

  @Override
  public float readFloat() throws JMSException {
    return Float.intBitsToFloat(readInt());
  }

  @Override
  public double readDouble() throws JMSException {
    return Double.longBitsToDouble(readLong());
  }

  @Override
  public String readUTF() throws JMSException {
    Decoder in = reader(Short.BYTES);
    int size = Short.BYTES + ByteBuffer.wrap(in.array()).getChar(in.position());
    InputStream field = new ByteArrayInputStream(reader(size).array(), in.position(), size);
    try {
      String text = new DataInputStream(field).readUTF();
      in.skip(size);
      return text;
    } catch (IOException e) {
      throw Errors.causedBy(new MessageFormatException("The next bytes are not UTF-8 text"), e);
    }
  }

  @Override
  public int readBytes(byte[] value) throws JMSException {
    return readBytes(value, value.length);
  }

  @Override
  public int readBytes(byte[] value, int length) throws JMSException {
    Decoder in = reader();
    Objects.checkFromIndexSize(0, length, value.length);
    if (in.remaining() == 0) {
      return -1;
    }
    int count = Math.min(length, in.remaining());
    System.arraycopy(in.array(), in.skip(count), value, 0, count);
    return count;
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writer().putBoolean(value);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writer().putByte(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writer().putByte(value >> 8).putByte(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writeShort((short) value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writer().putInt(Integer.reverseBytes(value));
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writer().putLong(Long.reverseBytes(value));
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writeInt(Float.floatToIntBits(value));
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writeLong(Double.doubleToLongBits(value));
  }

  @Override
  public void writeUTF(String value) throws JMSException {
    Encoder out = writer();
    ByteArrayOutputStream field = new ByteArrayOutputStream();
    try {
      new DataOutputStream(field).writeUTF(value);
    } catch (IOException e) {
      throw Errors.causedBy(
          new MessageFormatException(
              "writeUTF takes at most 65535 bytes of text; use writeBytes or a TextMessage"),
          e);
    }
    out.putRaw(field.toByteArray(), 0, field.size());
  }

  @Override
  public void writeBytes(byte[] value) throws JMSException {
    writeBytes(value, 0, value.length);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    Objects.checkFromIndexSize(offset, length, value.length);
    append(value, offset, length);
  }

  @Override
  public void writeObject(Object value) throws JMSException {
    Objects.requireNonNull(value, "A BytesMessage cannot hold null");
    ValueChecks.checkBodyValue(value);
    if (value instanceof String text) {
      writeUTF(text);
    } else if (value instanceof Boolean flag) {
      writeBoolean(flag);
    } else if (value instanceof Character letter) {
      writeChar(letter);
    } else if (value instanceof Byte number) {
      writeByte(number);
    } else if (value instanceof Short number) {
      writeShort(number);
    } else if (value instanceof Integer number) {
      writeInt(number);
    } else if (value instanceof Long number) {
      writeLong(number);
    } else if (value instanceof Float number) {
      writeFloat(number);
    } else if (value instanceof Double number) {
      writeDouble(number);
    } else {
      writeBytes((byte[]) value);
    }
  }

  @Override
  BodyType bodyType() {
    return BodyType.BYTES;
  }

  @Override
  @Nullable Class<?> bodyClass() {
    return wholeBody().remaining() == 0 ? null : byte[].class;
  }

  @Override
  @Nullable Object body() {
    reset();
    Decoder body = wholeBody();
    return body.remaining() == 0
        ? null
        : Arrays.copyOfRange(body.array(), body.position(), body.position() + body.remaining());
  }
}
