package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.weft.core.protocol.Partitioning;
import io.weft.it.RawPeer;
import io.weft.node.journal.FileDisk;
import jakarta.jms.MapMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many partitions a data folder opens with. */
class PartitionCountTest extends DurableFixture {
  /** Keeps the journals' reserves small, and so the starts quick. */
  private static final String SMALL = "diskLimit=16m";

  private Partitioning run(String... settings) throws IOException {
    start(settings);
    try (RawPeer peer = new RawPeer(url())) {
      return peer.partitioning();
    } finally {
      stop();
    }
  }

  private void assertRefused(String reason, String... settings) {
    assertThatIOException().isThrownBy(() -> start(settings)).withMessageContaining(reason);
  }

  @Test
  void onePartitionAddsNothingToTheFolder() throws IOException {
    assertThat(run(SMALL).count()).isOne();
    assertThat(data()).isDirectoryNotContaining("glob:**/partition*");
  }

  @Test
  void theCountRisesAndIsRememberedButNeverFalls() throws IOException {
    Partitioning two = run(SMALL, "partitions=2");
    assertThat(two.count()).isEqualTo(2);
    assertThat(two.identity()).isNotZero();
    Partitioning three = new Partitioning(0, 3, two.identity());

    assertThat(run(SMALL, "partitions=3")).isEqualTo(three);
    assertThat(data().resolve("partitions")).hasContent("3");
    assertRefused("has 3 partitions, and their number cannot be lowered to 2", "partitions=2");
    assertRefused("cannot be lowered to 1", "partitions=1");
    assertThat(run(SMALL)).isEqualTo(three);
  }

  @Test
  void aReleasedFolderBecomesTheFirstPartition() throws Exception {
    unpack("journal-format-1.zip");
    start(SMALL, "partitions=3");

    MapMessage message = (MapMessage) next(session().createConsumer(queue("rich")));
    assertThat(message.getString("name")).isEqualTo("Grüße");
    assertThat(drain(QUEUE)).containsExactly("seen*");
    assertThat(drain(queue("once"))).containsExactly("first");
    assertThat(data().resolve("partition-2")).isDirectoryContaining("glob:**.checkpoint");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartitionThatHasGoneIsNotMadeAnew(boolean leavesEmptyFolder) throws IOException {
    Partitioning whole = run(SMALL, "partitions=3");
    Path last = data().resolve("partition-2");
    Path aside = Files.move(last, folder.resolve("aside"));
    if (leavesEmptyFolder) {
      Files.createDirectory(last);
    }
    assertRefused("the journal of partition 2 is missing");
    assertRefused("the journal of partition 2 is missing", "partitions=4");

    assertThat(Files.deleteIfExists(last)).isEqualTo(leavesEmptyFolder);
    Files.move(aside, last);
    assertThat(run(SMALL)).isEqualTo(whole);
  }

  @Test
  void aLostCountIsFoundAgainAndADamagedOneIsRefused() throws IOException {
    Partitioning whole = run(SMALL, "partitions=2");
    Path count = Files.writeString(data().resolve("partitions"), "two");
    assertRefused("is damaged");

    Files.delete(count);
    assertThat(run(SMALL)).isEqualTo(whole);
    assertThat(count).hasContent("2");
  }

  @Test
  void onePartitionsFolderIsNotADataFolder() throws IOException {
    run(SMALL, "partitions=2");
    assertThatIOException()
        .isThrownBy(() -> startNode(data().resolve("partition-1"), port))
        .withMessageContaining("is one partition of a node");
  }

  @Test
  void aStartThatFailsAtOnePartitionFreesTheOthers() throws IOException {
    Partitioning whole = run(SMALL, "partitions=3");
    FileDisk held = own(FileDisk.open(data().resolve("partition-2")));
    assertRefused("is in use", SMALL);
    held.close();
    assertThat(run(SMALL)).isEqualTo(whole);
  }

  @Test
  void aHeapThatIsTooSmallIsRefusedBeforeAnyFolderIsMade() throws Exception {
    KillableNode small = own(new KillableNode(folder, List.of("-Xmx48m"), "--partitions=4"));
    small.launch();
    assertThat(small.awaitStatus()).isOne();
    assertThat(small.log()).contains("too small for 4 partitions", "-Xmx");
    assertThat(small.data()).doesNotExist();
  }
}
