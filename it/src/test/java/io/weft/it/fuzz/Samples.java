package io.weft.it.fuzz;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.BranchId;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sound values for seeds. */
final class Samples {
  static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");
  static final Address TOPIC = new Address(Address.Kind.TOPIC, "t");
  static final BranchId XID = new BranchId(1, "01", "");

  private Samples() {}

  /** An odd one is persistent, and each has one of the properties that steer the node. */
  static byte[] message(Address to, int sequence) {
    List<String> hints =
        List.of("s", PropertyNames.GROUP_ID, PropertyNames.DUPLICATE_ID, PropertyNames.LAST_VALUE);
    return new MessageWriter(new Encoder(128), BodyType.BYTES, to)
        .id(1, sequence)
        .persistent(sequence % 2 == 1)
        .property("n", sequence)
        .property(hints.get(sequence / 2 % hints.size()), "v")
        .body()
        .putInt(7)
        .toArray();
  }

  /** One of each record of a sealed type, so that a new call or answer is fuzzed unasked. */
  static <T> List<T> oneOfEach(Class<T> sealed) {
    return recordsOf(sealed).distinct().map(type -> sealed.cast(valueOf(type))).toList();
  }

  private static Stream<Class<?>> recordsOf(Class<?> type) {
    return type.isRecord()
        ? Stream.of(type)
        : Stream.of(type.getPermittedSubclasses()).flatMap(Samples::recordsOf);
  }

  private static Object valueOf(Type type) {
    if (type instanceof ParameterizedType list) {
      return List.of(valueOf(list.getActualTypeArguments()[0]));
    }
    Class<?> plain = (Class<?>) type;
    Object known =
        Map.<Class<?>, Object>of(
                boolean.class,
                true,
                int.class,
                0,
                Integer.class,
                0,
                long.class,
                1L,
                Long.class,
                1L,
                double.class,
                1.0,
                String.class,
                "q",
                byte[].class,
                message(QUEUE, 1),
                BranchId.class,
                XID)
            .get(plain);
    if (known != null) {
      return known;
    }
    return plain.isEnum() ? plain.getEnumConstants()[0] : recordOf(plain);
  }

  private static Object recordOf(Class<?> type) {
    List<RecordComponent> parts = List.of(type.getRecordComponents());
    try {
      return type.getConstructor(
              parts.stream().map(RecordComponent::getType).toArray(Class<?>[]::new))
          .newInstance(parts.stream().map(part -> valueOf(part.getGenericType())).toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot make a " + type, e);
    }
  }
}
