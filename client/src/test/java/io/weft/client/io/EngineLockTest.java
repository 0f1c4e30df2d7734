package io.weft.client.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EngineLockTest {
  private final EngineLock lock = new EngineLock();
  private long guarded;

  private boolean isFreeForOthers() {
    return CompletableFuture.supplyAsync(
            () -> {
              boolean taken = lock.tryLock();
              if (taken) {
                lock.unlock();
              }
              return taken;
            })
        .join();
  }

  @Test
  void itIsHeldUntilEveryHoldIsGivenUpAndCanBeLetGoInBetween() {
    lock.lock();
    lock.lock();
    long holds = lock.unlockFully();
    assertThat(isFreeForOthers()).isTrue();

    lock.relock(holds);
    lock.unlock();
    assertThat(isFreeForOthers()).isFalse();
    lock.unlock();

    assertThat(isFreeForOthers()).isTrue();
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void threadsThatFightForItLoseNoUpdate() throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(
          new Thread(
              () -> {
                for (int step = 0; step < 100_000; step++) {
                  lock.lock();
                  guarded++;
                  lock.unlock();
                }
              }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(guarded).isEqualTo(400_000);
  }
}
