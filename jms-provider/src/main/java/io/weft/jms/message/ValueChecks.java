package io.weft.jms.message;

import io.weft.core.message.PropertyNames;
import io.weft.core.message.Values;
import io.weft.core.settings.Printable;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/** Checks the property names and the values that an application puts in a message. */
public final class ValueChecks {
  private ValueChecks() {}

  /** Throws an {@link IllegalArgumentException} unless the name is a selector identifier. */
  public static void checkPropertyName(@Nullable String name) {
    if (name == null || !PropertyNames.isIdentifier(name)) {
      throw new IllegalArgumentException(
          "A property's name must be a Java identifier and not a word of the selector language,"
              + " unlike "
              + (name == null ? "null" : Printable.quote(name)));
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
