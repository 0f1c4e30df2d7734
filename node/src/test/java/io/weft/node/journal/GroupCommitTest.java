package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.turn.Host;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Senders that wait for their syncs, on a clock that the test moves. */
class GroupCommitTest {
  private static final long SYNC = 100_000;

  private final SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);
  private Opened opened;
  private int confirmed;

  @BeforeEach
  void open() throws IOException {
    opened = new Opened(disk, 0, 8 << 20);
  }

  @Test
  void twoGroupsThatTookTurnsComeToShareEachSync() {
    splitInTwo(SYNC);
    assertThat(opened.journal.isHeldBack()).isTrue();

    for (int round = 0; round < 5; round++) {
      send(round == 0 ? 7 : 15);
      assertThat(opened.journal.isHeldBack()).isTrue();
      send(1);
      assertThat(sync(SYNC)).isEqualTo(16);
    }
  }

  @Test
  void oneWaiterForEachSyncNeverWaitsForCompany() {
    for (int round = 0; round < 5; round++) {
      send(1);
      assertThat(sync(SYNC)).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"100000, 100000", "20000000, 1000000"})
  void aBatchWaitsNoLongerThanASyncTookNorThanAMillisecond(long took, long longest) {
    splitInTwo(took);
    pass(longest - 1);
    assertThat(opened.journal.isHeldBack()).isTrue();
    pass(1);
    assertThat(sync(took)).isEqualTo(8);
  }

  @Test
  void aLargeBatchDoesNotWait() {
    splitInTwo(SYNC);
    opened.add(1, 256 << 10);
    opened.journal.flush();
    assertThat(sync(SYNC)).isEqualTo(8);
  }

  @Test
  void sendersThatDoNotComeBackAreSeldomWaitedFor() {
    int waits = 0;
    send(1);
    for (int round = 0; round < 500; round++) {
      send(1);
      assertThat(sync(SYNC)).isEqualTo(1);
      waits += opened.journal.isHeldBack() ? 1 : 0;
      pass(10 * SYNC);
    }
    assertThat(waits).isBetween(1, 15);
  }

  @Test
  void closingWritesABatchThatWasWaiting() throws IOException {
    splitInTwo(SYNC);
    opened.close();
    disk.crash();
    assertThat(new Opened(disk).replayed).hasSize(16);
  }

  /** Eight senders have just been answered, and eight more came during that sync. */
  private void splitInTwo(long syncNanos) {
    send(8);
    send(8);
    assertThat(sync(syncNanos)).isEqualTo(8);
  }

  private void send(int senders) {
    for (int i = 0; i < senders; i++) {
      opened.add(1, 100);
      opened.journal.whenSynced(() -> confirmed++);
    }
    opened.journal.flush();
  }

  /** Finishes the write that is under way, if any, and returns how many senders it answered. */
  private int sync(long nanos) {
    confirmed = 0;
    opened.host.nanos += nanos;
    opened.host.step(Host.Line.JOURNAL);
    opened.journal.flush();
    return confirmed;
  }

  private void pass(long nanos) {
    opened.host.nanos += nanos;
    opened.journal.flush();
  }
}
