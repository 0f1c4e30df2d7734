package io.weft.core.message;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The typed values of properties, maps and streams: a tag byte, and then the value.
 *
 * <pre>
 * 0 null     2 byte     4 char   6 long    8 double   10 bytes
 * 1 boolean  3 short    5 int    7 float   9 string
 * </pre>
 *
 * <p>Each primitive takes its size in Java, a boolean one byte. Floating-point numbers keep their
 * exact bits.
 */
public final class Values {
  private static final int NULL = 0;
  private static final int BOOLEAN = 1;
  private static final int BYTE = 2;
  private static final int SHORT = 3;
  private static final int CHAR = 4;
  private static final int INT = 5;
  private static final int LONG = 6;
  private static final int FLOAT = 7;
  private static final int DOUBLE = 8;
  private static final int STRING = 9;
  private static final int BYTES = 10;

  private Values() {}

  /** Whether a map or a stream can hold this. */
  public static boolean isValue(@Nullable Object value) {
    return isProperty(value) || value instanceof Character || value instanceof byte[];
  }

  /** Whether a property can hold this. */
  public static boolean isProperty(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Boolean
        || value instanceof Double
        || value instanceof Float
        || value instanceof Short
        || value instanceof Byte;
  }

  /** Appends anything for which {@link #isValue} holds. */
  public static void write(Encoder out, @Nullable Object value) {
    if (value == null) {
      out.putByte(NULL);
    } else if (value instanceof String text) {
      out.putByte(STRING).putString(text);
    } else if (value instanceof Integer number) {
      out.putByte(INT).putInt(number);
    } else if (value instanceof Long number) {
      out.putByte(LONG).putLong(number);
    } else if (value instanceof Boolean flag) {
      out.putByte(BOOLEAN).putBoolean(flag);
    } else if (value instanceof Double number) {
      out.putByte(DOUBLE).putLong(Double.doubleToRawLongBits(number));
    } else if (value instanceof Float number) {
      out.putByte(FLOAT).putInt(Float.floatToRawIntBits(number));
    } else if (value instanceof Short number) {
      out.putByte(SHORT).putByte(number).putByte(number >> 8);
    } else if (value instanceof Byte number) {
      out.putByte(BYTE).putByte(number);
    } else if (value instanceof Character letter) {
      out.putByte(CHAR).putByte(letter).putByte(letter >> 8);
    } else if (value instanceof byte[] bytes) {
      out.putByte(BYTES).putBytes(bytes);
    } else {
      throw new IllegalArgumentException("A message cannot hold a " + value.getClass().getName());
    }
  }

  public static @Nullable Object read(Decoder in) {
    int tag = in.getByte();
    return switch (tag) {
      case NULL -> null;
      case BOOLEAN -> in.getBoolean();
      case BYTE -> in.getByte();
      case SHORT -> (short) twoBytes(in);
      case CHAR -> (char) twoBytes(in);
      case INT -> in.getInt();
      case LONG -> in.getLong();
      case FLOAT -> Float.intBitsToFloat(in.getInt());
      case DOUBLE -> Double.longBitsToDouble(in.getLong());
      case STRING -> in.getString();
      case BYTES -> in.getBytes();
      default -> throw unknown(tag);
    };
  }

  /** Reads a value for which {@link #isProperty} holds. */
  public static @Nullable Object readProperty(Decoder in) {
    Object value = read(in);
    if (!isProperty(value)) {
      throw new MalformedException("a property that holds a char or bytes");
    }
    return value;
  }

  /** Like {@link #readProperty}, but allocates nothing, and gives null for a char or bytes. */
  static Scalar readProperty(Decoder in, Scalar into) {
    return switch (in.getByte()) {
      case BOOLEAN -> into.setBoolean(in.getBoolean());
      case BYTE -> into.setInt(in.getByte());
      case SHORT -> into.setInt((short) twoBytes(in));
      case INT -> into.setInt(in.getInt());
      case LONG -> into.setLong(in.getLong());
      case FLOAT -> into.setFloat(Float.intBitsToFloat(in.getInt()));
      case DOUBLE -> into.setDouble(Double.longBitsToDouble(in.getLong()));
      case STRING -> into.readString(in);
      default -> into.setNull();
    };
  }

  /** Reads what {@link #correlationText} would give, or null if it is neither text nor bytes. */
  static Scalar readCorrelationText(Decoder in, Scalar into) {
    return switch (in.getByte()) {
      case STRING -> into.readString(in);
      case BYTES -> into.readUtf8(in);
      default -> into.setNull();
    };
  }

  /** Reads null, a string or bytes. */
  public static @Nullable Object readCorrelationId(Decoder in) {
    Object value = read(in);
    if (value == null || value instanceof String || value instanceof byte[]) {
      return value;
    }
    throw new MalformedException("a correlation id that is neither text nor bytes");
  }

  /** A correlation id as text: one that was set as bytes is taken to be UTF-8. */
  public static @Nullable String correlationText(@Nullable Object id) {
    return id instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : (String) id;
  }

  /** A copy of a correlation id as bytes: one that was set as text is given as UTF-8. */
  public static byte @Nullable [] correlationBytes(@Nullable Object id) {
    if (id instanceof String text) {
      return text.getBytes(StandardCharsets.UTF_8);
    }
    return id instanceof byte[] bytes ? bytes.clone() : null;
  }

  static void skip(Decoder in) {
    int tag = in.getByte();
    switch (tag) {
      case NULL -> {}
      case BOOLEAN, BYTE -> in.skip(Byte.BYTES);
      case SHORT, CHAR -> in.skip(Short.BYTES);
      case INT, FLOAT -> in.skip(Integer.BYTES);
      case LONG, DOUBLE -> in.skip(Long.BYTES);
      case STRING -> in.skipString();
      case BYTES -> in.skip(Math.max(0, in.getVarint() - 1));
      default -> throw unknown(tag);
    }
  }

  private static int twoBytes(Decoder in) {
    return (in.getByte() & 0xFF) | in.getByte() << 8;
  }

  private static MalformedException unknown(int tag) {
    return new MalformedException("a value with the unknown tag " + tag);
  }
}
