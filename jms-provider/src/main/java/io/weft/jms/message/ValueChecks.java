package io.weft.jms.message;

import io.weft.core.message.Values;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/** Checks the property names and the values that an application puts in a message. */
public final class ValueChecks {
  private ValueChecks() {}

  /**
   * Throws an {@link IllegalArgumentException} for a missing name. Any other is carried, as on
   * ActiveMQ Classic, although the specification asks for an identifier: Spring hides a refusal, so
   * a header such as {@code X-Request-Id} would vanish.
   */
  public static void checkPropertyName(@Nullable String name) {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A property's name cannot be null or empty");
    }
  }

  public static void checkPropertyValue(@Nullable Object value) throws MessageFormatException {
    if (value != null && !Values.isProperty(value)) {
      throw refusal("A property holds a string, a boolean or a primitive number", value);
    }
  }

  static void checkBodyValue(@Nullable Object value) throws MessageFormatException {
    if (value != null && !Values.isValue(value)) {
      throw refusal("This body holds strings, primitives and byte arrays", value);
    }
  }

  private static MessageFormatException refusal(String rule, Object value) {
    return new MessageFormatException(rule + ", not a " + value.getClass().getName());
  }
}
