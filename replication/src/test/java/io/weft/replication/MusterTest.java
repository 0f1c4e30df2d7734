package io.weft.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.settings.Roster;
import io.weft.replication.Standing.Stage;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class MusterTest {
  private static final Roster ROSTER = Roster.parse("a=h:1,b=h:2,c=h:3");
  private static final List<String> NAMES = List.copyOf(ROSTER.names());

  /** Three replicas, any of which may take a step while another is asking round. */
  private static final class Founding {
    final Map<String, Standing> joined = new HashMap<>();
    final Set<String> founders = new HashSet<>();
    private final Map<String, Muster> musters = new HashMap<>();
    private final Set<String> stepping = new HashSet<>();
    private final Random random;

    Founding(String withData, Random random) {
      this.random = random;
      NAMES.forEach(
          name -> musters.put(name, new Muster(name, ROSTER, name.equals(withData), this::ask)));
    }

    private Optional<Standing> ask(String name) {
      if (random.nextBoolean()) {
        step();
      }
      return random.nextInt(4) == 0
          ? Optional.empty()
          : Optional.of(joined.getOrDefault(name, musters.get(name).standing()));
    }

    void step() {
      String name = NAMES.get(random.nextInt(NAMES.size()));
      if (joined.containsKey(name) || !stepping.add(name)) {
        return;
      }
      Muster.Decision decision = assertDoesNotThrow(musters.get(name)::decide);
      if (decision instanceof Muster.Found) {
        founders.add(name);
        joined.put(name, standing(name, Stage.FOUNDER, name.hashCode()));
      } else if (decision instanceof Muster.Join join) {
        joined.put(name, standing(name, Stage.MEMBER, join.group()));
      }
      stepping.remove(name);
    }
  }

  private static Standing standing(String name, Stage stage, long group) {
    return new Standing(name, ROSTER.toString(), stage, group);
  }

  private static Muster.Decision decide(boolean hasData, Standing... others) throws IOException {
    Map<String, Standing> byName = new HashMap<>();
    List.of(others).forEach(other -> byName.put(other.name(), other));
    return new Muster("a", ROSTER, hasData, name -> Optional.ofNullable(byName.get(name))).decide();
  }

  @Property(seed = "1", tries = 300)
  void howeverTheyInterleaveOneFoundsTheGroupAndItIsTheOneWithData(
      @ForAll @IntRange(max = 3) int place, @ForAll long seed) {
    String withData = place < NAMES.size() ? NAMES.get(place) : "";
    Founding founding = new Founding(withData, new Random(seed));

    for (int steps = 0; steps < 1000; steps++) {
      founding.step();
    }

    String founder = withData.isEmpty() ? "a" : withData;
    assertThat(founding.founders).containsExactly(founder);
    assertThat(founding.joined.values())
        .hasSize(3)
        .allMatch(each -> each.group() == founder.hashCode());
  }

  @Test
  void oneThatIsAloneWaits() throws IOException {
    assertThat(decide(false)).isEqualTo(new Muster.Wait());
  }

  @Test
  void anEmptyOneMayVoteAtOnceOnlyInAGroupThatHasConfirmedNothing() throws IOException {
    assertThat(decide(false, standing("b", Stage.FOUNDER, 7))).isEqualTo(new Muster.Join(7, true));
    assertThat(decide(false, standing("b", Stage.MEMBER, 7))).isEqualTo(new Muster.Join(7, false));
    assertThat(decide(false, standing("b", Stage.LED, 7))).isEqualTo(new Muster.Join(7, false));
  }

  @Test
  void twoWithDataFoundNothing() throws IOException {
    assertThat(decide(true, standing("b", Stage.BRINGING, 0), standing("c", Stage.EMPTY, 0)))
        .isEqualTo(new Muster.Wait());
  }

  @Test
  void aListThatDiffersFromTheGroupsIsRefusedWithBothShown() {
    String theirs = "a=h:9,b=h:2,c=h:3";

    assertThatIOException()
        .isThrownBy(() -> decide(false, new Standing("b", theirs, Stage.LED, 7)))
        .withMessageContainingAll(theirs, ROSTER.toString());
  }
}
