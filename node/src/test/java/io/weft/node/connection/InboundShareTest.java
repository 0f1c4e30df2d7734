package io.weft.node.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class InboundShareTest {
  private static final int MIB = 1 << 20;

  @Test
  void aMessageThatHasItsArrayStillWaitsUntilThereIsRoomForTheJournalsCopy() {
    MemoryAccount account = new MemoryAccount(64 * MIB, MemoryAccount.Storage.REPLICAS);
    AtomicLong unsynced = new AtomicLong();
    account.watchJournal(unsynced::get);
    InboundMemory.Share share = new InboundMemory(account, 8 * MIB).new Share(() -> {});
    assertThat(share.ask(3 * MIB)).isTrue();
    share.hold(3 * MIB, false);

    account.charge(MemoryUse.MESSAGES, account.free());
    unsynced.set(15 * MIB);
    assertThat(share.ask(3 * MIB)).isFalse();

    unsynced.set(0);
    assertThat(account.wakeNext()).isTrue();
    assertThat(share.isWaiting()).isFalse();
  }
}
