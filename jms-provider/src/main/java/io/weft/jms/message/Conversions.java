package io.weft.jms.message;

import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/**
 * The specification's table of what a property, a map entry or a stream field can be read as. Null
 * converts as {@code valueOf((String) null)} does, exceptions included.
 */
public final class Conversions {
  private Conversions() {}

  public static boolean toBoolean(@Nullable Object value) throws MessageFormatException {
    return value instanceof Boolean flag ? flag : Boolean.parseBoolean(text(value, "boolean"));
  }

  public static byte toByte(@Nullable Object value) throws MessageFormatException {
    return value instanceof Byte number ? number : Byte.parseByte(text(value, "byte"));
  }

  public static short toShort(@Nullable Object value) throws MessageFormatException {
    return (value instanceof Short || value instanceof Byte)
        ? ((Number) value).shortValue()
        : Short.parseShort(text(value, "short"));
  }

  public static int toInt(@Nullable Object value) throws MessageFormatException {
    return (value instanceof Integer || value instanceof Short || value instanceof Byte)
        ? ((Number) value).intValue()
        : Integer.parseInt(text(value, "int"));
  }

  public static long toLong(@Nullable Object value) throws MessageFormatException {
    return (value instanceof Number number && !(value instanceof Float || value instanceof Double))
        ? number.longValue()
        : Long.parseLong(text(value, "long"));
  }

  public static float toFloat(@Nullable Object value) throws MessageFormatException {
    return value instanceof Float number ? number : Float.parseFloat(text(present(value), "float"));
  }

  public static double toDouble(@Nullable Object value) throws MessageFormatException {
    return (value instanceof Double || value instanceof Float)
        ? ((Number) value).doubleValue()
        : Double.parseDouble(text(present(value), "double"));
  }

  public static @Nullable String toText(@Nullable Object value) throws MessageFormatException {
    if (value instanceof byte[]) {
      throw refusal(value, "String");
    }
    return value == null ? null : value.toString();
  }

  static char toChar(@Nullable Object value) throws MessageFormatException {
    Object present = present(value);
    if (present instanceof Character letter) {
      return letter;
    }
    throw refusal(present, "char");
  }

  static byte @Nullable [] toBytes(@Nullable Object value) throws MessageFormatException {
    if (value == null || value instanceof byte[]) {
      return (byte[]) value;
    }
    throw refusal(value, "byte[]");
  }

  private static Object present(@Nullable Object value) {
    if (value == null) {
      throw new NullPointerException("The value is null or was never set");
    }
    return value;
  }

  private static @Nullable String text(@Nullable Object value, String wanted)
      throws MessageFormatException {
    if (value == null || value instanceof String) {
      return (String) value;
    }
    throw refusal(value, wanted);
  }

  private static MessageFormatException refusal(Object value, String wanted) {
    return new MessageFormatException(
        "A value of type " + value.getClass().getSimpleName() + " cannot be read as " + wanted);
  }
}
