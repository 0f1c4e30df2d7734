package io.weft.core.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WildcardTest {
  @ParameterizedTest
  @CsvSource({
    "a.#, a.*, true",
    "a.#, a.#, true",
    "#, *.b, true",
    "a.*, a.*, true",
    "a.*, a.#, false",
    "a.b, a.*, false",
    "a.#, #, false"
  })
  void aPatternCoversAnotherOnlyIfItMatchesAllThatTheOtherDoes(
      String pattern, String other, boolean covers) {
    assertThat(new Wildcard(pattern).covers(other)).isEqualTo(covers);
  }

  @Property(tries = 3000, seed = "1")
  void aPatternMatchesWhatTryingEveryWayWould(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> pattern = words(random, "a", "b", "", "*", "#");
    List<String> name = words(random, "a", "b", "");
    assertThat(new Wildcard(String.join(".", pattern)).matches(String.join(".", name)))
        .as("%s on %s", pattern, name)
        .isEqualTo(matches(pattern, name));
  }

  @Test
  void onlyAWholeWordMakesAPattern() {
    assertThat(List.of("*", "#", "a.*.b", "a.#")).allMatch(Wildcard::isPattern);
    assertThat(List.of("a", "a*", "a.#b", "a.**")).noneMatch(Wildcard::isPattern);
  }

  private static List<String> words(Random random, String... choices) {
    return random.ints(1 + random.nextInt(5), 0, choices.length).mapToObj(i -> choices[i]).toList();
  }

  private static boolean matches(List<String> pattern, List<String> name) {
    if (pattern.isEmpty()) {
      return name.isEmpty();
    }
    String word = pattern.get(0);
    if (word.equals("#")) {
      return matches(rest(pattern), name) || (!name.isEmpty() && matches(pattern, rest(name)));
    }
    return !name.isEmpty()
        && (word.equals("*") || word.equals(name.get(0)))
        && matches(rest(pattern), rest(name));
  }

  private static List<String> rest(List<String> words) {
    return words.subList(1, words.size());
  }
}
