package io.weft.jms.context;

import io.weft.core.message.Values;
import io.weft.jms.message.Conversions;
import io.weft.jms.message.ValueChecks;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The headers and properties that a JMSProducer sets on each message that it sends. */
abstract class MessageOverrides implements JMSProducer {
  private @Nullable Map<String, @Nullable Object> properties;
  private @Nullable Object correlationId;
  private @Nullable String type;
  private @Nullable Destination replyTo;

  final void applyTo(Message message) throws JMSException {
    if (properties != null) {
      for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
        message.setObjectProperty(property.getKey(), property.getValue());
      }
    }
    if (correlationId instanceof String text) {
      message.setJMSCorrelationID(text);
    } else if (correlationId != null) {
      message.setJMSCorrelationIDAsBytes(getJMSCorrelationIDAsBytes());
    }
    if (type != null) {
      message.setJMSType(type);
    }
    if (replyTo != null) {
      message.setJMSReplyTo(replyTo);
    }
  }

  /** Made on first use: many applications create a producer for each message. */
  private Map<String, @Nullable Object> properties() {
    if (properties == null) {
      properties = new LinkedHashMap<>();
    }
    return properties;
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable Object value) {
    ValueChecks.checkPropertyName(name);
    Unchecked.run(() -> ValueChecks.checkPropertyValue(value));
    properties().put(name, value);
    return this;
  }

  @Override
  public JMSProducer setProperty(String name, boolean value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, byte value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, short value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, int value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, long value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, float value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, double value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable String value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer clearProperties() {
    properties().clear();
    return this;
  }

  @Override
  public boolean propertyExists(String name) {
    return properties().containsKey(name);
  }

  @Override
  public Set<String> getPropertyNames() {
    return Collections.unmodifiableSet(properties().keySet());
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    return properties().get(name);
  }

  @Override
  public boolean getBooleanProperty(String name) {
    return Unchecked.get(() -> Conversions.toBoolean(getObjectProperty(name)));
  }

  @Override
  public byte getByteProperty(String name) {
    return Unchecked.get(() -> Conversions.toByte(getObjectProperty(name)));
  }

  @Override
  public short getShortProperty(String name) {
    return Unchecked.get(() -> Conversions.toShort(getObjectProperty(name)));
  }

  @Override
  public int getIntProperty(String name) {
    return Unchecked.get(() -> Conversions.toInt(getObjectProperty(name)));
  }

  @Override
  public long getLongProperty(String name) {
    return Unchecked.get(() -> Conversions.toLong(getObjectProperty(name)));
  }

  @Override
  public float getFloatProperty(String name) {
    return Unchecked.get(() -> Conversions.toFloat(getObjectProperty(name)));
  }

  @Override
  public double getDoubleProperty(String name) {
    return Unchecked.get(() -> Conversions.toDouble(getObjectProperty(name)));
  }

  @Override
  public @Nullable String getStringProperty(String name) {
    return Objects.toString(getObjectProperty(name), null);
  }

  @Override
  public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] id) {
    correlationId = id == null ? null : id.clone();
    return this;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return Values.correlationBytes(correlationId);
  }

  @Override
  public JMSProducer setJMSCorrelationID(@Nullable String id) {
    correlationId = id;
    return this;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return Values.correlationText(correlationId);
  }

  @Override
  public JMSProducer setJMSType(@Nullable String type) {
    this.type = type;
    return this;
  }

  @Override
  public @Nullable String getJMSType() {
    return type;
  }

  @Override
  public JMSProducer setJMSReplyTo(@Nullable Destination replyTo) {
    this.replyTo = replyTo;
    return this;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return replyTo;
  }
}
