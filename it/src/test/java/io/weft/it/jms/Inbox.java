package io.weft.it.jms;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Carries what a callback saw to the test's thread. */
final class Inbox<T> {
  private final BlockingQueue<T> items = new LinkedBlockingQueue<>();

  void add(T item) {
    items.add(item);
  }

  T next() throws InterruptedException {
    T item = items.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    assertThat(item).as("the next callback").isNotNull();
    return item;
  }

  List<T> next(int count) throws InterruptedException {
    List<T> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(next());
    }
    return taken;
  }

  /** What has come and has not been taken. */
  List<T> rest() {
    return List.copyOf(items);
  }
}
