package io.weft.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.settings.ReplicaList;
import io.weft.replication.BootstrapStatus.Stage;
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

class ClusterBootstrapTest {
  private static final ReplicaList REPLICA_LIST = ReplicaList.parse("a=h:1,b=h:2,c=h:3");
  private static final List<String> NAMES = List.copyOf(REPLICA_LIST.names());

  /** Three replicas, any of which may take a step while another is asking round. */
  private static final class Founding {
    final Map<String, BootstrapStatus> joined = new HashMap<>();
    final Set<String> founders = new HashSet<>();
    private final Map<String, ClusterBootstrap> bootstraps = new HashMap<>();
    private final Set<String> stepping = new HashSet<>();
    private final Random random;

    Founding(String withData, Random random) {
      this.random = random;
      NAMES.forEach(
          name ->
              bootstraps.put(
                  name,
                  new ClusterBootstrap(name, REPLICA_LIST, name.equals(withData), this::ask)));
    }

    private Optional<BootstrapStatus> ask(String name) {
      if (random.nextBoolean()) {
        step();
      }
      return random.nextInt(4) == 0
          ? Optional.empty()
          : Optional.of(joined.getOrDefault(name, bootstraps.get(name).status()));
    }

    void step() {
      String name = NAMES.get(random.nextInt(NAMES.size()));
      if (joined.containsKey(name) || !stepping.add(name)) {
        return;
      }
      ClusterBootstrap.Decision decision = assertDoesNotThrow(bootstraps.get(name)::decide);
      if (decision instanceof ClusterBootstrap.Found) {
        founders.add(name);
        joined.put(name, status(name, Stage.FOUNDER, name.hashCode()));
      } else if (decision instanceof ClusterBootstrap.Join join) {
        joined.put(name, status(name, Stage.MEMBER, join.group()));
      }
      stepping.remove(name);
    }
  }

  private static BootstrapStatus status(String name, Stage stage, long group) {
    return new BootstrapStatus(name, REPLICA_LIST.toString(), stage, group);
  }

  private static ClusterBootstrap.Decision decide(boolean hasData, BootstrapStatus... others)
      throws IOException {
    Map<String, BootstrapStatus> byName = new HashMap<>();
    List.of(others).forEach(other -> byName.put(other.name(), other));
    return new ClusterBootstrap(
            "a", REPLICA_LIST, hasData, name -> Optional.ofNullable(byName.get(name)))
        .decide();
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
    assertThat(decide(false)).isEqualTo(new ClusterBootstrap.Wait());
  }

  @Test
  void anEmptyOneMayVoteAtOnceOnlyInAGroupThatHasConfirmedNothing() throws IOException {
    assertThat(decide(false, status("b", Stage.FOUNDER, 7)))
        .isEqualTo(new ClusterBootstrap.Join(7, true));
    assertThat(decide(false, status("b", Stage.MEMBER, 7)))
        .isEqualTo(new ClusterBootstrap.Join(7, false));
    assertThat(decide(false, status("b", Stage.LED, 7)))
        .isEqualTo(new ClusterBootstrap.Join(7, false));
  }

  @Test
  void twoWithDataFoundNothing() throws IOException {
    assertThat(decide(true, status("b", Stage.BRINGING, 0), status("c", Stage.EMPTY, 0)))
        .isEqualTo(new ClusterBootstrap.Wait());
  }

  @Test
  void aListThatDiffersFromTheGroupsIsRefusedWithBothShown() {
    String theirs = "a=h:9,b=h:2,c=h:3";

    assertThatIOException()
        .isThrownBy(() -> decide(false, new BootstrapStatus("b", theirs, Stage.LED, 7)))
        .withMessageContainingAll(theirs, REPLICA_LIST.toString());
  }
}
