package io.weft.jms.message;

import static io.weft.jms.message.Trips.CONTEXT;
import static io.weft.jms.message.Trips.received;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Values;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks every cell of the conversion table, through each interface that has one. */
class ConversionsTest {
  private static final Map<String, Object> ONES =
      Map.of(
          "Boolean", false, "Byte", (byte) 1, "Short", (short) 1, "Char", '1', "Int", 1, "Long", 1L,
          "Float", 1f, "Double", 1d);

  private static final Map<String, Class<?>> NULL_FAILURES =
      Map.of(
          "Byte", NumberFormatException.class,
          "Short", NumberFormatException.class,
          "Int", NumberFormatException.class,
          "Long", NumberFormatException.class,
          "Char", NullPointerException.class,
          "Float", NullPointerException.class,
          "Double", NullPointerException.class);

  static Stream<Arguments> rows() {
    return Stream.of(
        Arguments.of(false, "Boolean String"),
        Arguments.of((byte) 1, "Byte Short Int Long String"),
        Arguments.of((short) 1, "Short Int Long String"),
        Arguments.of('1', "Char String"),
        Arguments.of(1, "Int Long String"),
        Arguments.of(1L, "Long String"),
        Arguments.of(1f, "Float Double String"),
        Arguments.of(1d, "Double String"),
        Arguments.of("1", "Boolean Byte Short Int Long Float Double String"),
        Arguments.of(new byte[] {1}, "Bytes"));
  }

  @ParameterizedTest
  @MethodSource("rows")
  void aValueIsReadOnlyAsTheTypesInItsRow(Object value, String row) throws Exception {
    Map<String, Object> columns = new HashMap<>(ONES);
    columns.putAll(Map.of("String", value.toString(), "Bytes", value));
    for (String column : columns.keySet()) {
      boolean allowed = List.of(row.split(" ")).contains(column);
      assertThat(outcomes(value, column))
          .as(column)
          .containsOnly(allowed ? columns.get(column) : MessageFormatException.class);
    }
  }

  @Test
  void nullIsReadAsValueOfWouldReadIt() throws Exception {
    for (String column : NULL_FAILURES.keySet()) {
      assertThat(outcomes(null, column)).as(column).containsOnly(NULL_FAILURES.get(column));
    }
    assertThat(outcomes(null, "Boolean")).containsOnly(false);
    assertThat(outcomes(null, "String")).containsOnlyNulls();
    assertThat(outcomes(null, "Bytes")).containsOnlyNulls();
  }

  /** What a map, a stream and a property each give: a value, or the class of an exception. */
  private static List<Object> outcomes(Object value, String column) throws Exception {
    List<Object> outcomes = new ArrayList<>();
    WeftMapMessage map = Messages.createMap(CONTEXT);
    map.setObject("v", value);
    outcomes.add(outcome(received(map), "get" + column, "v"));
    if (!column.equals("Bytes")) {
      WeftStreamMessage stream = Messages.createStream(CONTEXT);
      stream.writeObject(value);
      outcomes.add(outcome(received(stream), "read" + column));
      if (Values.isProperty(value) && !column.equals("Char")) {
        map.setObjectProperty("v", value);
        outcomes.add(outcome(received(map), "get" + column + "Property", "v"));
      }
    }
    return outcomes;
  }

  private static Object outcome(Message message, String getter, Object... name) throws Exception {
    Class<?>[] parameters = Stream.of(name).map(Object::getClass).toArray(Class<?>[]::new);
    try {
      return message.getClass().getMethod(getter, parameters).invoke(message, name);
    } catch (InvocationTargetException e) {
      return e.getCause().getClass();
    }
  }
}
