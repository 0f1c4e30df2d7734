package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Holds a callback's thread until the test lets it go. */
final class Gate implements AutoCloseable {
  private final CountDownLatch reached = new CountDownLatch(1);
  private final CountDownLatch opened = new CountDownLatch(1);

  void pass() throws InterruptedException {
    reached.countDown();
    opened.await();
  }

  void awaitArrival() throws InterruptedException {
    assertThat(reached.await(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .as("a callback reached the gate")
        .isTrue();
  }

  void open() {
    opened.countDown();
  }

  @Override
  public void close() {
    open();
  }
}
