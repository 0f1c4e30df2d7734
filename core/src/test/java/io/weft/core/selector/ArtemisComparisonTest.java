package io.weft.core.selector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.apache.activemq.artemis.selector.filter.Filterable;
import org.apache.activemq.artemis.selector.impl.SelectorParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares Weft's selectors with an independent implementation. */
class ArtemisComparisonTest {
  @Property(seed = "1", tries = 10_000)
  void generatedSelectorsHaveTheValueThatArtemisGivesThem(@ForAll Random random) throws Exception {
    RandomSelectors generator = new RandomSelectors(random);
    String condition = generator.condition(3);
    Map<String, Object> properties = generator.properties();

    assertThat(Truth.of(condition, properties))
        .as("%s of %s", condition, properties)
        .isEqualTo(artemis(condition, properties));
  }

  /** The generator stays clear of these. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          i / 2 = 3                    | TRUE
          i <> none                    | UNKNOWN
          i = none                     | UNKNOWN
          s <> 1                       | FALSE
          i NOT IN ('a')               | FALSE
          i NOT LIKE 'a'               | FALSE
          s + s = s + s                | UNKNOWN
          f * 3 = f * 3.0              | FALSE
          i > b                        | TRUE
          -(0.0) = 0                   | TRUE
          """)
  void whereArtemisDiffersTheSpecificationDecides(String condition, Truth specified)
      throws Exception {
    Map<String, Object> properties = Map.of("i", 7, "b", (byte) 1, "s", "a", "f", 1.1f);

    assertThat(Truth.of(condition, properties))
        .isEqualTo(specified)
        .isNotEqualTo(artemis(condition, properties));
  }

  private static Truth artemis(String condition, Map<String, Object> properties)
      throws FilterException {
    Object value = SelectorParser.parse(condition).evaluate(new PropertiesOnly(properties));
    return value == null ? Truth.UNKNOWN : value.equals(true) ? Truth.TRUE : Truth.FALSE;
  }

  private record PropertiesOnly(Map<String, Object> properties) implements Filterable {
    @Override
    public Object getProperty(SimpleString name) {
      return properties.get(name.toString());
    }

    @Override
    public <T> T getBodyAs(Class<T> type) {
      return null;
    }

    @Override
    public Object getLocalConnectionId() {
      return null;
    }
  }
}
