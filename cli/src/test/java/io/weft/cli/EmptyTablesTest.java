package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Omitted;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code stat} and {@code top} print when their lists have no rows. */
class EmptyTablesTest {
  private static NodeSnapshot snapshot(Omitted omitted) {
    List<Figure> metrics =
        List.of(
            new Figure("ACCEPTING", 1),
            new Figure("DISK_BYTES", 3 << 20),
            new Figure("JOURNAL_SYNC_NANOS", 2_500_000_000L));
    return new NodeSnapshot(1, 0, List.of(), List.of(), List.of(), List.of(), metrics, omitted);
  }

  @Test
  void anIdleNodeHasNoHeadings() {
    NodeSnapshot idle = snapshot(Omitted.NOTHING);

    assertThat(StatCommand.text(idle))
        .containsExactly(
            "No destinations.",
            "",
            "accepting                  1",
            "disk_bytes                 3.0 MiB",
            "journal_sync_time          2.5 s");
    assertThat(new TopScreen(idle, new Rates(idle, idle)).lines(20))
        .hasSize(4)
        .endsWith("", "No destinations.");
  }

  @Test
  void aListThatIsCutToNothingIsCounted() {
    assertThat(StatCommand.text(snapshot(new Omitted(2, 2, 2))))
        .startsWith(
            "Subscribers not shown: 2",
            "",
            "Destinations not shown: 2",
            "",
            "Connections not shown: 2");
  }
}
