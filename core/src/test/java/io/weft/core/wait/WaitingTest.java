package io.weft.core.wait;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WaitingTest {
  private static final long HOUR_MILLIS = 3_600_000;

  private final List<String> events = new ArrayList<>();

  @Test
  void ringsMergeUntilTheBellIsAnswered() throws IOException {
    try (Sleeper sleeper = new Sleeper()) {
      Bell bell = sleeper.newBell(() -> events.add("rung"));
      bell.ring();
      bell.ring();
      assertThat(sleeper.sleep(HOUR_MILLIS)).isOne();
      assertThat(sleeper.sleep(0)).isZero();

      bell.ring();

      assertThat(sleeper.runTasks()).isOne();
      assertThat(events).hasSize(2);
    }
  }

  @Test
  void noRingFromAnotherThreadIsLost() throws Exception {
    int rounds = 5000;
    Semaphore answered = new Semaphore(0);
    try (Sleeper sleeper = new Sleeper()) {
      Bell bell = sleeper.newBell(answered::release);
      Thread ringer =
          new Thread(
              () -> {
                for (int i = 0; i < rounds; i++) {
                  bell.ring();
                  answered.acquireUninterruptibly();
                }
              });
      ringer.setDaemon(true);
      ringer.start();

      int heard = 0;
      while (heard < rounds && !Thread.currentThread().isInterrupted()) {
        heard += sleeper.sleep(HOUR_MILLIS);
      }

      assertThat(heard).isEqualTo(rounds);
    }
  }

  @Test
  void aReadableChannelRingsItsBellAfterItsOwnAction() throws IOException {
    Pipe pipe = Pipe.open();
    try (Sleeper sleeper = new Sleeper();
        Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      Bell bell = sleeper.newBell(() -> events.add("rung"));
      bell.watch(source.configureBlocking(false), () -> events.add("ready"));

      sink.write(ByteBuffer.allocate(1));
      sleeper.sleep(HOUR_MILLIS);

      assertThat(events).containsExactly("ready", "rung");
    }
  }

  @Test
  void aBellMayRingAfterItsSleeperHasClosed() throws IOException {
    Sleeper sleeper = new Sleeper();
    Bell bell = sleeper.newBell(() -> events.add("rung"));
    sleeper.close();

    assertThatCode(bell::ring).doesNotThrowAnyException();
  }

  @Property(seed = "1", tries = 300)
  void aDeadlineNeverOverflows(@ForAll long millis) {
    Deadline deadline = Deadline.afterMillis(millis);

    if (millis <= 0) {
      assertThat(deadline.hasPassed()).isTrue();
    } else if (millis > HOUR_MILLIS) {
      assertThat(deadline.remainingMillis()).isGreaterThan(HOUR_MILLIS / 2);
    } else {
      assertThat(deadline.remainingMillis()).isBetween(0L, millis);
    }
  }

  @Test
  void aQuietJoinWaitsThroughAnInterruptAndKeepsIt() {
    Thread joiner = Thread.currentThread();
    Thread other =
        new Thread(() -> await().until(() -> joiner.getState() == Thread.State.TIMED_WAITING));
    other.start();
    joiner.interrupt();

    Quietly.join(other, HOUR_MILLIS);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(other.isAlive()).isFalse();
  }

  @Test
  void aPlatformThreadMaySpin() {
    assertThat(Spin.isAllowed()).isTrue();
  }
}
