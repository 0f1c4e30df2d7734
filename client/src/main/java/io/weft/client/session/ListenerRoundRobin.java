package io.weft.client.session;

import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Picks, round robin, the next of one session's consumers whose listener has work. A queue consumer
 * that has no message leaves the rotation until its inbox notifies its watcher, so that idle
 * consumers cost nothing. Needs the lock.
 */
final class ListenerRoundRobin {
  private final ArrayDeque<Place> places = new ArrayDeque<>();
  private final Predicate<ConsumerState> isDue;

  private final class Place implements Runnable {
    final ConsumerState consumer;
    boolean isListed;

    Place(ConsumerState consumer) {
      this.consumer = consumer;
    }

    @Override
    public void run() {
      if (!isListed) {
        isListed = true;
        places.add(this);
      }
    }
  }

  /** {@code isDue} tells whether a consumer has something for its listener. */
  ListenerRoundRobin(Predicate<ConsumerState> isDue) {
    this.isDue = isDue;
  }

  /** Adds a consumer that has been given a listener to the rotation. */
  void enter(ConsumerState consumer) {
    if (!consumer.inboxes.isWatched()) {
      consumer.inboxes.watch(new Place(consumer));
    }
    consumer.inboxes.notifyWatcher();
  }

  /** The next consumer in turn that is due, which stays the next until {@link #pass}. */
  @Nullable ConsumerState find() {
    for (int left = places.size(); left > 0; left--) {
      ConsumerState consumer = places.element().consumer;
      boolean listens = consumer.activeListener() != null;
      if (listens && isDue.test(consumer)) {
        return consumer;
      }
      if (listens && !consumer.inboxes.notifiesWatcher()) {
        pass();
      } else {
        places.remove().isListed = false;
      }
    }
    return null;
  }

  /** Ends the turn of the consumer that was found. */
  void pass() {
    places.add(places.remove());
  }
}
