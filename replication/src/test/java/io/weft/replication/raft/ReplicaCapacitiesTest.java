package io.weft.replication.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.settings.ReplicaList;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.Journals;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaCapacitiesTest {
  private static final long MIB = 1 << 20;

  private LocalJournal journal;
  private ReplicaFolder folder;
  private ReplicaCapacities capacities;

  @BeforeEach
  void open(@TempDir Path data) throws IOException {
    journal = Journals.open(data);
    folder = new ReplicaFolder(data);
    folder.join(new Membership("a", 1, ReplicaList.parse("a=h:1,b=h:2,c=h:3"), 0, true));
    capacities = newCapacities();
  }

  private ReplicaCapacities newCapacities() {
    return new ReplicaCapacities(
        folder,
        journal,
        new JournalStateMachine(folder, new SnapshotStore(folder, journal), journal, null));
  }

  @AfterEach
  void close() {
    journal.close();
    folder.logSync().close();
  }

  private void hear(ReplicaCapacities leader, String name, long heap, long room)
      throws IOException {
    Encoder answer = new Encoder(0);
    ReplicaCapacities.put(answer, ReplicaCapacities.HEAP, heap);
    ReplicaCapacities.put(answer, ReplicaCapacities.ROOM, room);
    leader.onAnswer(name, AppendEntriesReplyProto.parseFrom(answer.toArray()), false);
  }

  @Test
  void aNewLeaderKnowsTheSmallHeapOfAReplicaThatIsDownUntilThatSaysOtherwise() throws IOException {
    ReplicaCapacities heir = newCapacities();
    hear(capacities, "b", 32 * MIB, 0);
    hear(capacities, "c", 16 * MIB, 0);
    assertThat(capacities.smallestHeap()).isEqualTo(16 * MIB);

    Encoder append = new Encoder(0);
    capacities.addToCall(append);
    heir.onAppend(AppendEntriesRequestProto.parseFrom(append.toArray()), 0);
    hear(heir, "b", 32 * MIB, 0);
    assertThat(heir.smallestHeap()).isEqualTo(16 * MIB);
    hear(heir, "c", 48 * MIB, 0);
    assertThat(heir.smallestHeap()).isEqualTo(32 * MIB);
  }

  @Test
  void theSmallHeapOfAReplicaThatIsDownOutlastsARestartOfAllOthers() throws IOException {
    hear(capacities, "c", 16 * MIB, 0);

    ReplicaCapacities restarted = newCapacities();
    assertThat(restarted.smallestHeap()).isEqualTo(16 * MIB);
    hear(restarted, "b", 32 * MIB, 0);
    assertThat(restarted.smallestHeap()).isEqualTo(16 * MIB);
  }

  @Test
  void aSmallHeapThatAnInterruptedThreadCouldNotStoreIsStoredAtTheNextAnswer() throws IOException {
    Thread.currentThread().interrupt();
    try {
      hear(capacities, "c", 16 * MIB, 0);
    } finally {
      Thread.interrupted();
    }
    hear(capacities, "c", 16 * MIB, 0);

    assertThat(newCapacities().smallestHeap()).isEqualTo(16 * MIB);
  }

  @Test
  void theGroupsRoomIsThatOfTheRoomiestMajorityThatAnswers() throws IOException {
    hear(capacities, "b", MIB, 1000);
    hear(capacities, "c", MIB, 5000);
    assertThat(capacities.groupRoom()).isEqualTo(5000);
    capacities.onSilence("c");
    assertThat(capacities.groupRoom()).isEqualTo(1000);
  }

  @Test
  void aMemberIsOfAnEarlierReleaseUntilItAnswersAsTodays() throws IOException {
    hear(capacities, "removed", MIB, 0);
    assertThat(capacities.hasEarlierRelease()).isFalse();
    hear(capacities, "b", MIB, 0);
    capacities.onSilence("b");
    assertThat(capacities.hasEarlierRelease()).isTrue();

    Encoder answer = new Encoder(0);
    newCapacities().addToAnswer(answer);
    capacities.onAnswer("b", AppendEntriesReplyProto.parseFrom(answer.toArray()), false);

    assertThat(capacities.hasEarlierRelease()).isFalse();
  }
}
