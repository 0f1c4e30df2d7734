package io.weft.replication.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.Change;
import io.weft.replication.journal.Journals;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalStateMachineTest implements RatisDivision.Listener {
  private static final int PART = 300_000;
  private static final String LARGE = "x".repeat(PART);

  private LocalJournal journal;
  private ReplicaFolder folder;
  private JournalStateMachine machine;
  private long index;

  @BeforeEach
  void open(@TempDir Path data) throws IOException {
    journal = Journals.open(data);
    folder = new ReplicaFolder(data);
    machine = new JournalStateMachine(folder, new SnapshotStore(folder, journal), journal, this);
  }

  @AfterEach
  void close() {
    journal.close();
  }

  @Override
  public void onLeadershipChange() {}

  @Override
  public void onFatal(Throwable cause) {
    throw new AssertionError(cause);
  }

  private static Message part(String text, int number, long madeIn) {
    Change change = new Change(1);
    Journals.add(change, 1, text);
    return JournalStateMachine.part(change, number * PART, PART, madeIn);
  }

  private LogEntryProto entry(Message part, long term) {
    return LogEntryProto.newBuilder()
        .setTerm(term)
        .setIndex(++index)
        .setStateMachineLogEntry(
            StateMachineLogEntryProto.newBuilder().setLogData(part.getContent()))
        .build();
  }

  private Message apply(Message part, long term) {
    LogEntryProto entry = entry(part, term);
    return machine.applyTransaction(machine.startTransaction(entry, RaftPeerRole.FOLLOWER)).join();
  }

  @Test
  void aChangeTakesEffectWithItsLastPartAndNoSnapshotLiesBetweenThem() throws IOException {
    apply(part(LARGE, 0, 2), 2);
    assertThat(Journals.held(journal)).isEmpty();
    assertThat(machine.whole().getIndex()).isLessThan(1);

    apply(part(LARGE, 1, 2), 2);

    assertThat(Journals.held(journal).values()).containsExactly(LARGE);
    assertThat(machine.whole().getIndex()).isEqualTo(2);
  }

  @Test
  void aChangeThatItsLeaderNeverFinishedIsDropped() throws IOException {
    apply(part(LARGE, 0, 2), 2);

    machine.notifyTermIndexUpdated(3, ++index);
    assertThat(machine.whole().getIndex()).isEqualTo(2);
    apply(part("next", 0, 3), 3);

    assertThat(Journals.held(journal).values()).containsExactly("next");
  }

  @Test
  void theDiskThatAnUnfinishedChangeClaimsIsThereForTheEntriesThatDropIt() throws IOException {
    apply(part(LARGE, 0, 2), 2);
    ReplicaCapacities.DiskRoom disk = new ReplicaCapacities(folder, journal, machine).measure();
    long pastSpare = disk.spare() / 2 + PART / 4;

    List<LogEntryProto> nextPart = List.of(entry(part(LARGE, 1, 2), 2));
    List<LogEntryProto> nextChange = List.of(entry(part("next", 0, 2), 2));
    List<LogEntryProto> nextLeader = List.of(LogEntryProto.newBuilder().setTerm(3).build());
    assertThat(disk.takesEntries(pastSpare, JournalStateMachine.continuesChange(nextPart)))
        .isFalse();
    assertThat(disk.takesEntries(pastSpare, JournalStateMachine.continuesChange(nextChange)))
        .isTrue();
    assertThat(disk.takesEntries(pastSpare, JournalStateMachine.continuesChange(nextLeader)))
        .isTrue();
  }

  @Test
  void aChangeFromAnEarlierTermThanItsEntrysIsNotApplied() throws IOException {
    assertThat(apply(part("late", 0, 2), 4)).isSameAs(JournalStateMachine.STALE);

    assertThat(Journals.held(journal)).isEmpty();
  }
}
