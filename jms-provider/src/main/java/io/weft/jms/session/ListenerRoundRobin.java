package io.weft.jms.session;

import java.util.ArrayDeque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whose turn it is among one session's consumers that have listeners. A consumer of a queue that
 * has nothing leaves the rota until its inbox stirs, so that quiet ones cost nothing. Needs the
 * lock.
 */
final class ListenerRoundRobin {
  private final ArrayDeque<Place> places = new ArrayDeque<>();
  private final Predicate<WeftConsumer> isDue;

  private final class Place implements Runnable {
    final WeftConsumer consumer;
    boolean isListed;

    Place(WeftConsumer consumer) {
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
  ListenerRoundRobin(Predicate<WeftConsumer> isDue) {
    this.isDue = isDue;
  }

  /** A consumer has been given a listener. */
  void enter(WeftConsumer consumer) {
    if (!consumer.inbox.isWatched()) {
      consumer.inbox.watch(new Place(consumer));
    }
    consumer.inbox.stir();
  }

  /** The next consumer in turn that is due, which stays the next until {@link #pass}. */
  @Nullable WeftConsumer find() {
    for (int left = places.size(); left > 0; left--) {
      WeftConsumer consumer = places.element().consumer;
      boolean listens = consumer.activeListener() != null;
      if (listens && isDue.test(consumer)) {
        return consumer;
      }
      if (listens && !consumer.inbox.stirsWhenDue()) {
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
