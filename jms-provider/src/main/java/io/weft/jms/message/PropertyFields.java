package io.weft.jms.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Sections;
import io.weft.core.message.Values;
import io.weft.jms.destination.WeftQueue;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a message. A received message looks each one up in its bytes, until something
 * needs them all.
 */
abstract class PropertyFields extends HeaderFields {
  private static final int NOT_DELIVERED = 0;

  private @Nullable Map<String, @Nullable Object> properties;
  private boolean propertiesPacked;
  private boolean propertiesReadOnly;

  /** Whether any property may be one that a send acts on. Other messages skip that work. */
  private boolean mayInstruct;

  /** What the properties asked of the latest send. */
  private @Nullable Schedule schedule;

  /** JMSXDeliveryCount, kept apart so that delivering a message unpacks nothing. */
  private int deliveryCount = NOT_DELIVERED;

  PropertyFields(MessageContext context, byte @Nullable [] received) {
    super(context, received);
    propertiesPacked = received != null;
    propertiesReadOnly = received != null;
  }

  /**
   * Sets a property of any name, even if the properties are read-only. Properties that cannot be
   * decoded stay as they are, so that the application learns of the damage when it reads them.
   */
  public void putProviderProperty(String name, Object value) {
    try {
      decodeProperties();
    } catch (MalformedException e) {
      return;
    }
    store(name, value);
  }

  final void setDeliveryCount(int count) {
    deliveryCount = count;
  }

  /** Stores a property without checks. The properties must already be unpacked. */
  final void store(String name, @Nullable Object value) {
    if (properties == null) {
      properties = new LinkedHashMap<>();
    }
    properties.put(name, value);
    mayInstruct |= ForeignProperties.mayInstruct(name);
    String standard = ForeignProperties.standardName(name);
    if (standard != null) {
      properties.put(standard, value);
    }
  }

  /**
   * Reads what the properties ask of a send, on a message that {@link Messages#adopt} has returned.
   * The message keeps them, so that it can be sent again.
   *
   * @return null if they schedule nothing
   * @throws MessageFormatException if one is malformed, or asks for something that Weft lacks
   */
  public final @Nullable Schedule readSchedule() throws MessageFormatException {
    if (!mayInstruct || properties == null) {
      return null;
    }
    ForeignProperties.checkSupported(properties);
    schedule = Schedule.of(properties);
    return schedule;
  }

  @Override
  final long scheduledDelivery() {
    decodeProperties();
    Object time = properties == null ? null : properties.get(PropertyNames.SCHEDULED_DELIVERY);
    return (time instanceof Long || time instanceof Integer)
        ? ((Number) time).longValue()
        : Long.MIN_VALUE;
  }

  @Override
  final void writeProperties(MessageWriter writer) {
    decodeProperties();
    if (properties != null) {
      for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
        String name = property.getKey();
        if (!name.equals(PropertyNames.DELIVERY_COUNT)
            && !(mayInstruct && Schedule.PROPERTIES.contains(name))
            && !(schedule != null && name.equals(PropertyNames.SCHEDULED_JOB_ID))) {
          writer.property(name, property.getValue());
        }
      }
    }
    if (schedule != null) {
      schedule.write(writer, stampedId());
    }
  }

  final void unpackProperties() throws MessageFormatException {
    try {
      decodeProperties();
    } catch (MalformedException e) {
      throw damaged(e);
    }
  }

  private void decodeProperties() {
    if (propertiesPacked) {
      Decoder in = packedProperties();
      Map<String, @Nullable Object> decoded = new LinkedHashMap<>();
      while (in.remaining() > 0) {
        String name = in.getText();
        decoded.putIfAbsent(name, Values.readProperty(in));
        mayInstruct |= ForeignProperties.mayInstruct(name);
      }
      properties = decoded;
      propertiesPacked = false;
    }
  }

  private Decoder packedProperties() {
    return Sections.atProperties(new Decoder(received), received, 0);
  }

  private boolean isDeliveryCount(@Nullable String name) {
    return deliveryCount != NOT_DELIVERED && PropertyNames.DELIVERY_COUNT.equals(name);
  }

  @Override
  public @Nullable Object getObjectProperty(@Nullable String name) throws JMSException {
    if (isDeliveryCount(name)) {
      return deliveryCount;
    }
    Object value = find(name);
    String standard = value == null && name != null ? ForeignProperties.standardName(name) : null;
    return standard == null ? value : find(standard);
  }

  private @Nullable Object find(@Nullable String name) throws JMSException {
    if (!propertiesPacked || name == null) {
      return properties == null ? null : properties.get(name);
    }
    try {
      Decoder in = packedProperties();
      return Sections.findProperty(in, name) ? Values.readProperty(in) : null;
    } catch (MalformedException e) {
      throw damaged(e);
    }
  }

  @Override
  public boolean propertyExists(@Nullable String name) throws JMSException {
    if (isDeliveryCount(name)
        || (name != null
            && ForeignProperties.standardName(name) != null
            && getObjectProperty(name) != null)) {
      return true;
    }
    if (!propertiesPacked || name == null) {
      return properties != null && properties.containsKey(name);
    }
    try {
      return Sections.findProperty(packedProperties(), name);
    } catch (MalformedException e) {
      throw damaged(e);
    }
  }

  @Override
  public Enumeration<String> getPropertyNames() throws JMSException {
    unpackProperties();
    Set<String> names = new LinkedHashSet<>(properties == null ? Set.of() : properties.keySet());
    if (deliveryCount != NOT_DELIVERED) {
      names.add(PropertyNames.DELIVERY_COUNT);
    }
    return Collections.enumeration(names);
  }

  @Override
  public void setObjectProperty(String name, @Nullable Object value) throws JMSException {
    ValueChecks.checkPropertyName(name);
    if (propertiesReadOnly) {
      throw new MessageNotWriteableException(
          "The properties of a received message are read-only; call clearProperties first");
    }
    ValueChecks.checkPropertyValue(value);
    if (value instanceof String text && name.startsWith("JMS")) {
      setHeaderNamed(name, text);
    }
    store(name, value);
  }

  /** On ActiveMQ Classic, a property that has a header's name sets that header. */
  private void setHeaderNamed(String name, String value) throws JMSException {
    switch (name) {
      case "JMSCorrelationID" -> setJMSCorrelationID(value);
      case "JMSType" -> setJMSType(value);
      case "JMSReplyTo" -> setJMSReplyTo(value.isEmpty() ? null : WeftQueue.named(value));
      default -> {}
    }
  }

  @Override
  public void clearProperties() {
    properties = null;
    mayInstruct = false;
    schedule = null;
    propertiesPacked = false;
    propertiesReadOnly = false;
    deliveryCount = NOT_DELIVERED;
  }

  @Override
  public boolean getBooleanProperty(String name) throws JMSException {
    return Conversions.toBoolean(getObjectProperty(name));
  }

  @Override
  public byte getByteProperty(String name) throws JMSException {
    return Conversions.toByte(getObjectProperty(name));
  }

  @Override
  public short getShortProperty(String name) throws JMSException {
    return Conversions.toShort(getObjectProperty(name));
  }

  @Override
  public int getIntProperty(String name) throws JMSException {
    return Conversions.toInt(getObjectProperty(name));
  }

  @Override
  public long getLongProperty(String name) throws JMSException {
    return Conversions.toLong(getObjectProperty(name));
  }

  @Override
  public float getFloatProperty(String name) throws JMSException {
    return Conversions.toFloat(getObjectProperty(name));
  }

  @Override
  public double getDoubleProperty(String name) throws JMSException {
    return Conversions.toDouble(getObjectProperty(name));
  }

  @Override
  public @Nullable String getStringProperty(String name) throws JMSException {
    return Conversions.toText(getObjectProperty(name));
  }

  @Override
  public void setBooleanProperty(String name, boolean value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setByteProperty(String name, byte value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setShortProperty(String name, short value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setIntProperty(String name, int value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setLongProperty(String name, long value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setFloatProperty(String name, float value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setDoubleProperty(String name, double value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public void setStringProperty(String name, @Nullable String value) throws JMSException {
    setObjectProperty(name, value);
  }
}
