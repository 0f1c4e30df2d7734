package io.weft.core.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Writes a record as the index of its class, then its components in order. It works by reflection,
 * so it is not for the per-message path. Thread-safe.
 *
 * <p>A component is a boolean, int, long, double, string, byte array, enum, record, or a list of
 * one of those. None may be null.
 */
public final class RecordCodec<T> {
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return new Shape(type);
        }
      };

  private final List<Class<? extends T>> types;

  /** The order of {@code types} is part of the format: add new ones at the end. */
  public RecordCodec(List<Class<? extends T>> types) {
    this.types = List.copyOf(types);
  }

  /** The byte that records of a class start with. */
  public int codeOf(Class<?> type) {
    int index = types.indexOf(type);
    if (index < 0) {
      throw new IllegalArgumentException(type + " has no code");
    }
    return index;
  }

  public void write(T value, Encoder out) {
    writeValue(value, out.putByte(codeOf(value.getClass())));
  }

  public T read(Decoder in) {
    Class<? extends T> type = in.getChoice(types);
    return type.cast(readValue(type, in));
  }

  private static void writeValue(Object value, Encoder out) {
    if (value instanceof Boolean flag) {
      out.putBoolean(flag);
    } else if (value instanceof Integer number) {
      out.putInt(number);
    } else if (value instanceof Long number) {
      out.putLong(number);
    } else if (value instanceof Double number) {
      out.putLong(Double.doubleToLongBits(number));
    } else if (value instanceof String text) {
      out.putString(text);
    } else if (value instanceof byte[] bytes) {
      out.putBytes(bytes);
    } else if (value instanceof Enum<?> constant) {
      out.putByte(List.of(constant.getDeclaringClass().getEnumConstants()).indexOf(constant));
    } else if (value instanceof List<?> list) {
      out.putVarint(list.size());
      list.forEach(each -> writeValue(each, out));
    } else {
      SHAPES.get(value.getClass()).write(value, out);
    }
  }

  private static Object readValue(java.lang.reflect.Type type, Decoder in) {
    if (type instanceof java.lang.reflect.ParameterizedType list) {
      List<Object> values = new ArrayList<>();
      for (long left = in.getVarint(); left > 0; left--) {
        values.add(readValue(list.getActualTypeArguments()[0], in));
      }
      return values;
    }
    Class<?> plain = (Class<?>) type;
    if (plain == boolean.class) {
      return in.getBoolean();
    } else if (plain == int.class) {
      return in.getInt();
    } else if (plain == long.class || plain == Long.class) {
      return in.getLong();
    } else if (plain == double.class) {
      return Double.longBitsToDouble(in.getLong());
    } else if (plain == String.class) {
      return in.getText();
    } else if (plain == byte[].class) {
      return Objects.requireNonNullElse(in.getBytes(), new byte[0]);
    } else if (plain.isEnum()) {
      return in.getChoice(List.of(plain.getEnumConstants()));
    }
    return SHAPES.get(plain).read(in);
  }

  /** One record class's components and constructor. */
  private static final class Shape {
    private final RecordComponent[] components;
    private final Constructor<?> constructor;

    Shape(Class<?> type) {
      components = type.getRecordComponents();
      Class<?>[] parameters = new Class<?>[components.length];
      Arrays.setAll(parameters, i -> components[i].getType());
      try {
        constructor = type.getConstructor(parameters);
      } catch (NoSuchMethodException e) {
        throw new IllegalArgumentException(type + " is not a public record", e);
      }
    }

    void write(Object value, Encoder out) {
      try {
        for (RecordComponent component : components) {
          writeValue(component.getAccessor().invoke(value), out);
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException("Cannot read " + value.getClass(), e);
      }
    }

    Object read(Decoder in) {
      Object[] values = new Object[components.length];
      Arrays.setAll(values, i -> readValue(components[i].getGenericType(), in));
      try {
        return constructor.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw new MalformedException(
            "an invalid " + constructor.getDeclaringClass().getSimpleName());
      }
    }
  }
}
