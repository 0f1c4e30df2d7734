package io.weft.node.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryAccountTest {
  private static final long HEAP = 256 << 20;
  private static final long LARGEST = HEAP / 8;

  private final MemoryAccount account = new MemoryAccount(HEAP, MemoryAccount.Storage.JOURNAL);
  private final List<Transfer> running = new ArrayList<>();
  private final List<Transfer> admitted = new ArrayList<>();

  private final class Transfer implements Runnable {
    final long bytes;

    Transfer(long bytes) {
      this.bytes = bytes;
      run();
    }

    @Override
    public void run() {
      if (account.admits(bytes, this)) {
        account.charge(MemoryUse.RESERVED, bytes);
        running.add(this);
        admitted.add(this);
      }
    }

    void end() {
      running.remove(this);
      account.charge(MemoryUse.RESERVED, -bytes);
      while (account.wakeNext()) {
        assertThat(running).isNotEmpty();
      }
    }
  }

  @Test
  void aFullNodeStillMovesItsLargestMessage() {
    account.charge(MemoryUse.INDEX, account.limit() + HEAP / 32);

    Transfer move = new Transfer(2 * LARGEST);

    assertThat(running).containsExactly(move);
  }

  @Test
  void whatTransfersBorrowOfTheLimitIsNotLentAgain() {
    Transfer inReserve = new Transfer(2 * LARGEST);
    assertThat(account.unlent()).isEqualTo(account.free());

    Transfer borrower = new Transfer(LARGEST);

    assertThat(running).containsExactly(inReserve, borrower);
    assertThat(account.unlent()).isEqualTo(account.free() - LARGEST);
  }

  @Test
  void transfersDoNotBorrowTheLastOfTheLimit() {
    account.charge(MemoryUse.INDEX, account.limit() - HEAP / 8);
    Transfer inReserve = new Transfer(2 * LARGEST);

    Transfer next = new Transfer(LARGEST / 2);
    assertThat(running).containsExactly(inReserve);

    inReserve.end();
    assertThat(running).containsExactly(next);
  }

  @Test
  void steadyWritingMakesWayForTheLargestTransfer() {
    account.charge(MemoryUse.INDEX, account.limit());
    account.charge(MemoryUse.SPILLING, HEAP / 16);
    assertThat(account.isDiskKeepingUp()).isTrue();

    Transfer move = new Transfer(2 * LARGEST);
    assertThat(running).isEmpty();
    while (!account.isDiskKeepingUp()) {
      account.charge(MemoryUse.SPILLING, -1024);
    }

    assertThat(account.wakeNext()).isTrue();
    assertThat(running).containsExactly(move);
  }

  @Test
  void theCacheMakesWayForATransfer() {
    long room = account.roomForCache();

    Transfer transfer = new Transfer(LARGEST);
    assertThat(account.roomForCache()).isEqualTo(room - LARGEST);

    transfer.end();
    assertThat(account.roomForCache()).isEqualTo(room);
  }

  @Test
  void aSmallReplicaLeavesRoomForRatis() {
    assertThat(new MemoryAccount(64 << 20, MemoryAccount.Storage.REPLICAS).limit())
        .isEqualTo(24 << 20);
  }

  @Test
  void largeTransfersGoInTheOrderOfAskingAndSmallOnesPassThem() {
    account.charge(MemoryUse.INDEX, account.limit());
    Transfer first = new Transfer(LARGEST);
    Transfer second = new Transfer(2 * LARGEST);
    Transfer third = new Transfer(LARGEST);
    Transfer small = new Transfer(1000);

    first.end();
    second.end();

    assertThat(admitted).containsExactly(first, small, second, third);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void everyTransferGetsItsTurnAndTheHeapIsNeverFull(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    account.charge(
        MemoryUse.INDEX, random.nextBoolean() ? account.limit() : random.nextLong(account.limit()));
    List<Transfer> asked = new ArrayList<>();
    while (asked.size() < 2000 || !running.isEmpty()) {
      if (asked.size() < 2000 && (running.isEmpty() || random.nextBoolean())) {
        asked.add(new Transfer(1 + random.nextLong(2 * LARGEST >> random.nextInt(12))));
      } else {
        running.get(random.nextInt(running.size())).end();
      }
      assertThat(account.total()).isLessThan(HEAP / 8 * 7);
    }

    assertThat(admitted).containsExactlyInAnyOrderElementsOf(asked);
    assertThat(account.isContended()).isFalse();
  }

  @Test
  void eachBacklogLeavesRoomForOthers() {
    List<Long> sizes = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      IndexShare share = new IndexShare(account);
      while (share.hasRoom(0)) {
        share.charge(1000);
      }
      sizes.add(share.bytes());
    }

    assertThat(sizes.get(0)).isGreaterThan(HEAP * 48 / 100);
    assertThat(sizes.get(1)).isGreaterThan(HEAP / 50);
    assertThat(sizes).allMatch(size -> size >= 16_000);
  }

  @Test
  void anotherNodeOfTheProcessTakesFromTheSameLimit() {
    account.setOtherNodes(account.limit());

    assertThat(new IndexShare(account).hasRoom(0)).isFalse();
  }
}
