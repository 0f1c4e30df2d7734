package io.weft.core.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes a record as the id of its class, then its components in order. It works by reflection, so
 * it is not for the per-message path. Thread-safe.
 *
 * <p>A component is a boolean, int, long, double, string, byte array, enum, record, or a list of
 * one of those. None may be null. An enum's constant is written as its position, so add new ones at
 * the end.
 */
public final class RecordCodec<T> {
  /** An enum that has a constant of this name reads a later release's constants as that one. */
  private static final String UNKNOWN = "UNKNOWN";

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return Shape.of(type);
        }
      };

  private final Map<Integer, Class<? extends T>> types;
  private final Map<Class<?>, Integer> ids;
  private final boolean hasLengths;

  private RecordCodec(Map<Integer, Class<? extends T>> types, boolean hasLengths) {
    this.types = Map.copyOf(types);
    this.hasLengths = hasLengths;
    ids =
        types.entrySet().stream()
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getValue, Map.Entry::getKey));
  }

  /**
   * A codec for peers of different releases. Each record, nested or not, starts with its length, so
   * a reader skips the components that it does not know. Mark a new one {@link Added}.
   *
   * @param types by their ids, which must never change or be used again
   */
  public static <T> RecordCodec<T> extensible(Map<Integer, Class<? extends T>> types) {
    return new RecordCodec<>(types, true);
  }

  /** A codec without lengths, whose records can never change. */
  public static <T> RecordCodec<T> fixed(Map<Integer, Class<? extends T>> types) {
    return new RecordCodec<>(types, false);
  }

  /** The classes that have an id. */
  public Set<Class<?>> types() {
    return ids.keySet();
  }

  /** The varint that records of a class start with. */
  public int idOf(Class<?> type) {
    Integer id = ids.get(type);
    if (id == null) {
      throw new IllegalArgumentException(type + " has no id");
    }
    return id;
  }

  public void write(T value, Encoder out) {
    writeRecord(value, out.putVarint(idOf(value.getClass())));
  }

  /**
   * Reads one record.
   *
   * @throws UnknownCodeException if it, or a constant in it, belongs to a later release
   */
  public T read(Decoder in) {
    long id = in.getVarint();
    Class<? extends T> type = id > Integer.MAX_VALUE ? null : types.get((int) id);
    if (type == null) {
      throw new UnknownCodeException("a record with the id " + id);
    }
    return type.cast(readRecord(type, in));
  }

  private void writeRecord(Object value, Encoder out) {
    int lengthAt = out.reserve(hasLengths ? Integer.BYTES : 0);
    try {
      for (RecordComponent component : SHAPES.get(value.getClass()).components()) {
        writeValue(component.getAccessor().invoke(value), out);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot read " + value.getClass(), e);
    }
    if (hasLengths) {
      Bytes.putInt(out.array(), lengthAt, out.size() - lengthAt - Integer.BYTES);
    }
  }

  private void writeValue(Object value, Encoder out) {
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
      writeRecord(value, out);
    }
  }

  private Object readRecord(Class<?> type, Decoder outer) {
    Decoder in = outer;
    if (hasLengths) {
      int length = outer.getInt();
      in = new Decoder(outer.array(), outer.skip(length), length);
    }
    Shape shape = SHAPES.get(type);
    List<Object> values = new ArrayList<>(shape.components().size());
    for (RecordComponent component : shape.components()) {
      boolean isAbsent = in.remaining() == 0 && component.isAnnotationPresent(Added.class);
      values.add(
          isAbsent ? absent(component.getType()) : readValue(component.getGenericType(), in));
    }
    return shape.make(values);
  }

  private Object readValue(Type type, Decoder in) {
    if (type instanceof ParameterizedType list) {
      List<Object> values = new ArrayList<>();
      for (long left = in.getVarint(); left > 0; left--) {
        values.add(readValue(list.getActualTypeArguments()[0], in));
      }
      return values;
    }
    Class<?> plain = (Class<?>) type;
    if (plain == boolean.class) {
      return in.getBoolean();
    } else if (plain == int.class || plain == Integer.class) {
      return in.getInt();
    } else if (plain == long.class || plain == Long.class) {
      return in.getLong();
    } else if (plain == double.class) {
      return Double.longBitsToDouble(in.getLong());
    } else if (plain == String.class) {
      return in.getText();
    } else if (plain == byte[].class) {
      return Objects.requireNonNullElse(in.getBytes(), new byte[0]);
    }
    return plain.isEnum() ? readConstant(plain, in) : readRecord(plain, in);
  }

  private static Object readConstant(Class<?> type, Decoder in) {
    Object[] constants = type.getEnumConstants();
    int position = in.getByte() & 0xFF;
    if (position < constants.length) {
      return constants[position];
    }
    return Arrays.stream(constants)
        .filter(each -> ((Enum<?>) each).name().equals(UNKNOWN))
        .findAny()
        .orElseThrow(
            () -> new UnknownCodeException("the %s %d".formatted(type.getSimpleName(), position)));
  }

  private Object absent(Class<?> type) {
    if (type == String.class) {
      return "";
    } else if (type == List.class) {
      return List.of();
    } else if (type.isRecord()) {
      Shape shape = SHAPES.get(type);
      return shape.make(shape.components().stream().map(each -> absent(each.getType())).toList());
    }
    return readValue(type, new Decoder(new byte[Long.BYTES]));
  }

  /** One record class's components and constructor. */
  private record Shape(List<RecordComponent> components, Constructor<?> constructor) {
    static Shape of(Class<?> type) {
      List<RecordComponent> components = List.of(type.getRecordComponents());
      try {
        return new Shape(
            components,
            type.getConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new)));
      } catch (NoSuchMethodException e) {
        throw new IllegalArgumentException(type + " is not a public record", e);
      }
    }

    Object make(List<Object> values) {
      try {
        return constructor.newInstance(values.toArray());
      } catch (ReflectiveOperationException e) {
        throw new MalformedException(
            "an invalid " + constructor.getDeclaringClass().getSimpleName());
      }
    }
  }
}
