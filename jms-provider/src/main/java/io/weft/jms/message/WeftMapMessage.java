package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.BodyType;
import io.weft.core.message.Values;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that holds named values. Byte arrays are copied on their way in and out. */
public final class WeftMapMessage extends WeftMessage implements MapMessage {
  private final Map<String, @Nullable Object> entries = new LinkedHashMap<>();
  private boolean entriesPacked;

  WeftMapMessage(MessageContext context, byte @Nullable [] received) {
    super(context, received);
    entriesPacked = received != null;
  }

  private Map<String, @Nullable Object> entries() throws MessageFormatException {
    if (entriesPacked) {
      try {
        Decoder in = receivedBody();
        while (in.remaining() > 0) {
          entries.put(in.getText(), Values.read(in));
        }
      } catch (MalformedException e) {
        throw damaged(e);
      }
      entriesPacked = false;
    }
    return entries;
  }

  private static @Nullable Object copy(@Nullable Object value) {
    return value instanceof byte[] bytes ? bytes.clone() : value;
  }

  @Override
  public @Nullable Object getObject(String name) throws JMSException {
    return copy(entries().get(name));
  }

  @Override
  public void setObject(@Nullable String name, @Nullable Object value) throws JMSException {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A map entry's name must not be null or empty");
    }
    checkBodyWritable();
    ValueChecks.checkBodyValue(value);
    entries.put(name, copy(value));
  }

  @Override
  public boolean itemExists(String name) throws JMSException {
    return entries().containsKey(name);
  }

  @Override
  public Enumeration<String> getMapNames() throws JMSException {
    return Collections.enumeration(List.copyOf(entries().keySet()));
  }

  @Override
  public boolean getBoolean(String name) throws JMSException {
    return Conversions.toBoolean(getObject(name));
  }

  @Override
  public byte getByte(String name) throws JMSException {
    return Conversions.toByte(getObject(name));
  }

  @Override
  public short getShort(String name) throws JMSException {
    return Conversions.toShort(getObject(name));
  }

  @Override
  public int getInt(String name) throws JMSException {
    return Conversions.toInt(getObject(name));
  }

  @Override
  public long getLong(String name) throws JMSException {
    return Conversions.toLong(getObject(name));
  }

  @Override
  public float getFloat(String name) throws JMSException {
    return Conversions.toFloat(getObject(name));
  }

  @Override
  public double getDouble(String name) throws JMSException {
    return Conversions.toDouble(getObject(name));
  }

  @Override
  public char getChar(String name) throws JMSException {
    return Conversions.toChar(getObject(name));
  }

  @Override
  public @Nullable String getString(String name) throws JMSException {
    return Conversions.toText(getObject(name));
  }

  @Override
  public byte @Nullable [] getBytes(String name) throws JMSException {
    return Conversions.toBytes(getObject(name));
  }

  @Override
  public void setBoolean(String name, boolean value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setByte(String name, byte value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setShort(String name, short value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setInt(String name, int value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setLong(String name, long value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setFloat(String name, float value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setDouble(String name, double value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setChar(String name, char value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setString(String name, @Nullable String value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setBytes(String name, byte @Nullable [] value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setBytes(String name, byte[] value, int offset, int length) throws JMSException {
    Objects.checkFromIndexSize(offset, length, value.length);
    setObject(name, Arrays.copyOfRange(value, offset, offset + length));
  }

  @Override
  public void clearBody() {
    super.clearBody();
    entries.clear();
    entriesPacked = false;
  }

  @Override
  BodyType bodyType() {
    return BodyType.MAP;
  }

  @Override
  long writtenSize() {
    long size = 0;
    for (Object value : entries.values()) {
      size +=
          value instanceof byte[] bytes
              ? bytes.length
              : value instanceof String text ? text.length() : 0;
    }
    return size;
  }

  @Override
  void encodeBody(Encoder out) {
    entries.forEach((name, value) -> Values.write(out.putString(name), value));
  }

  @Override
  @Nullable Class<?> bodyClass() throws MessageFormatException {
    return entries().isEmpty() ? null : Map.class;
  }

  @Override
  @Nullable Object body() throws MessageFormatException {
    Map<String, @Nullable Object> body = new LinkedHashMap<>(entries());
    body.replaceAll((name, value) -> copy(value));
    return body.isEmpty() ? null : body;
  }
}
