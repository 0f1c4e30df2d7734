package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaListTest {
  private static final List<String> HOSTS = List.of("10.0.0.1", "[fd00::1]", "Host.example");
  private static final List<String> GAPS = List.of(",", ", ", " ; ", "\r\n", " ", ",\u00a0", ",,");

  @Property(seed = "1", tries = 200)
  void orderAndSpacingDoNotMatterAndWhatIsWrittenReadsBack(
      @ForAll @IntRange(min = 1, max = ReplicaList.MOST) int size, @ForAll Random random) {
    List<String> entries = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      entries.add("r" + i + "=" + HOSTS.get(random.nextInt(HOSTS.size())) + ":" + (7660 + i));
    }
    ReplicaList plain = ReplicaList.parse(String.join(",", entries));
    Collections.shuffle(entries, random);
    StringBuilder typed = new StringBuilder();
    for (String entry : entries) {
      typed.append(random.nextBoolean() ? entry : entry.replace("=", " = "));
      typed.append(GAPS.get(random.nextInt(GAPS.size())));
    }

    assertThat(plain.size()).isEqualTo(size);
    assertThat(ReplicaList.parse(typed.toString())).isEqualTo(plain);
    assertThat(ReplicaList.parse(plain.toString())).isEqualTo(plain);
    assertThat(2 * plain.majority()).isBetween(size + 1, size + 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          h:1,i:2                                                     | such as a=HOST:PORT
          a=h                                                         | each replica's port
          a=h:0                                                       | port
          a=h:70000                                                   | HOST:PORT
          a=tcp://h:1                                                 | no scheme
          a=0.0.0.0:1                                                 | reach each other
          a=[::]:1                                                    | reach each other
          a=h:1,a=h:2                                                 | each name once
          a=h:1,b=H:1                                                 | each address once
          ../a=h:1                                                    | letters, digits
          """)
  void aListThatCannotWorkIsRefusedWithTheReason(String list, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ReplicaList.parse(list))
        .withMessageContaining(reason);
  }

  @Test
  void aListHasAtMostAClustersMachines() {
    String list =
        IntStream.rangeClosed(0, ReplicaList.MOST_MACHINES)
            .mapToObj(each -> "r" + each + "=h:" + (each + 1))
            .collect(Collectors.joining(","));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ReplicaList.parse(list))
        .withMessageContaining("at most 64");
  }
}
