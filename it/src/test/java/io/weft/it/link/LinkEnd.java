package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.transport.Link;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;

/** One end of a link with a sleeper of its own, driven by one test thread. */
final class LinkEnd<L extends Link> implements AutoCloseable {
  /** Long, because these tests also run in an emulated guest. */
  static final long PATIENCE_MILLIS = 60_000;

  final L link;
  private final Sleeper sleeper = new Sleeper();
  private boolean rung;

  LinkEnd(L link) throws IOException {
    this.link = link;
    link.attach(sleeper.newBell(() -> rung = true));
  }

  /** Polls as an I/O thread does, which also looks at its sleeper now and then. */
  int poll(ByteBuffer into) throws IOException {
    sleeper.sleep(0);
    return link.poll(into);
  }

  /** Lets the link take in credit and notices, where no bytes are expected. */
  void tend() throws IOException {
    assertThat(poll(ByteBuffer.allocate(1))).isZero();
  }

  /** Forgets the rings so far, so that only a later one counts. */
  void arm(boolean forCredit) throws IOException {
    sleeper.sleep(0);
    rung = false;
    link.arm(forCredit);
  }

  void armForCredit() throws IOException {
    sleeper.sleep(0);
    rung = false;
    link.armForCredit();
  }

  boolean hasRung() throws IOException {
    sleeper.sleep(0);
    return rung;
  }

  void awaitBell() throws IOException {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (!rung) {
      assertThat(deadline.hasPassed()).as("the bell has stayed silent").isFalse();
      sleeper.sleep(deadline.remainingMillis());
    }
    link.disarm();
  }

  /** Sends a few bytes, for which there is credit or soon will be. */
  void send(byte[] bytes) throws Exception {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    link.offer(rest);
    until(
        () -> {
          if (rest.hasRemaining()) {
            tend();
            link.offer(rest);
          }
          return !rest.hasRemaining();
        });
  }

  /** Waits only by the bell, so that a lost wake-up fails the test. */
  byte[] receive(int length) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(length);
    while (into.hasRemaining()) {
      if (link.poll(into) == 0) {
        arm(false);
        if (link.poll(into) == 0) {
          awaitBell();
        }
      }
    }
    return into.array();
  }

  /** Repeats a step on this thread, which is the links' one user, until it returns true. */
  static void until(Callable<Boolean> step) throws Exception {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (!step.call()) {
      assertThat(deadline.hasPassed()).as("patience has run out").isFalse();
      Thread.yield();
    }
  }

  @Override
  public void close() {
    link.close();
    sleeper.close();
  }
}
