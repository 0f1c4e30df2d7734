package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.PropertyNames;
import io.weft.node.policy.Policies;
import io.weft.node.queue.DeadLetterMoves;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Delays;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Repeats the messages that have {@code AMQ_SCHEDULED_REPEAT}. Each waits in {@link
 * Policies#SCHEDULED}, with its next time as its timestamp. Its "expiry" then publishes a copy and
 * puts it back in one turn, so a crash neither drops nor doubles a delivery. For the node's thread.
 */
public final class ScheduledMessages {
  public static final String FULL = "The node has no room for more repeating messages";

  private static final String TIME_TO_LIVE = "JMS_WeftTimeToLive";
  private static final Set<String> OF_SCHEDULE =
      Set.of(PropertyNames.SCHEDULED_REPEAT, PropertyNames.SCHEDULED_PERIOD, TIME_TO_LIVE);

  /** How long a delivery is put off while its destination is full. */
  private static final int POSTPONEMENT_MILLIS = 1000;

  /** The queue is searched at most this often. */
  private static final int RESOLUTION_MILLIS = 10;

  /**
   * The most deliveries after one search, so that schedules leave the node time for its clients.
   */
  private static final int MOST_AT_ONCE = 50;

  private static final long LONGEST_PERIOD_MILLIS = 1L << 50;

  private final Destinations destinations;
  private final Router router;
  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final Store store;

  /** The time of the earliest timer that is set. */
  private long alarm = Long.MAX_VALUE;

  ScheduledMessages(
      Destinations destinations,
      Router router,
      Scheduler scheduler,
      MessageHeap heap,
      Store store) {
    this.destinations = destinations;
    this.router = router;
    this.scheduler = scheduler;
    this.heap = heap;
    this.store = store;
  }

  /** Whether a message that a client has sent is to be repeated. */
  boolean repeats(StoredMessage message) {
    return heap.hint(message, PropertyNames.SCHEDULED_REPEAT) instanceof Long repeat
        && repeat != 0
        && heap.view(message).hasSoundProperties()
        && message.length() - Envelope.bodyOffset(message.bytes(), 0)
            <= 2 * PropertyNames.LARGEST_REPEATED;
  }

  QueueDestination queue() {
    return destinations.queue(Policies.SCHEDULED);
  }

  /** Takes a message that {@link #repeats}. */
  void add(StoredMessage message, boolean afterSync) {
    byte[] bytes = message.bytes();
    long first = Math.max(Envelope.deliveryTime(bytes, 0), Envelope.timestamp(bytes, 0));
    long expiration = Envelope.expiration(bytes, 0);
    String id = Envelope.messageId(Envelope.session(bytes, 0), Envelope.sequence(bytes, 0));
    byte[] job =
        heap.view(message)
            .rerouted(
                Set.of(),
                Map.of(
                    PropertyNames.SCHEDULED_JOB_ID,
                    id,
                    TIME_TO_LIVE,
                    expiration == 0 ? 0 : Math.max(1, expiration - first)));
    keep(job, Math.max(scheduler.now(), Delays.deliveryTime(bytes, 0)), afterSync);
  }

  private void keep(byte[] job, long due, boolean afterSync) {
    Envelope.setTimes(job, due, 0);
    StoredMessage stored = heap.take(job, 0, job.length);
    QueueDestination queue = queue();
    router.put(queue, queue.queue(), stored, afterSync);
    heap.release(stored);
    store.whenSynced(() -> setAlarm(due));
  }

  /** Later times are left to {@link #tick}, so that few timers are ever set. */
  private void setAlarm(long due) {
    long millis = Math.max(due, scheduler.now() + RESOLUTION_MILLIS);
    if (millis < alarm && millis - scheduler.now() < 2000) {
      alarm = millis;
      scheduler.at(
          millis,
          () -> {
            if (alarm == millis) {
              alarm = Long.MAX_VALUE;
              tick();
            }
          });
    }
  }

  /** Delivers what is due. Call it at least once a second. */
  void tick() {
    if (destinations.existing(Policies.SCHEDULED) instanceof QueueDestination jobs) {
      jobs.queue()
          .expireDue(jobs.queue().isBeingScanned() || !store.isKeepingUp() ? 0 : MOST_AT_ONCE);
      setAlarm(jobs.queue().soonestExpiry());
    }
  }

  /**
   * A target that takes what falls due in the node's own queue, and leaves all else to the dead
   * letters.
   */
  DeadLetterMoves.Target before(DeadLetters deadLetters) {
    return (reason, from, message, failures, remove) -> {
      if (!from.isSchedule) {
        return deadLetters.take(reason, from, message, failures, remove);
      }
      Address sentTo =
          Objects.requireNonNullElse(heap.view(message).destination(), Policies.SCHEDULED);
      try {
        deliver(destinations.names().toSend(destinations.names().read(sentTo)), message, remove);
        return true;
      } catch (RefusedException refusal) {
        if (sentTo.isTemporary()) {
          remove.run();
          return true;
        }
        return deadLetters.take(DeadLetterMoves.Reason.UNDELIVERABLE, from, message, 0, remove);
      }
    };
  }

  private void deliver(SendTarget target, StoredMessage job, Runnable remove) {
    long now = scheduler.now();
    if (!canTake(target, job)) {
      byte[] later = Arrays.copyOf(job.bytes(), job.length());
      remove.run();
      keep(later, now + POSTPONEMENT_MILLIS, false);
      return;
    }
    long due = Envelope.timestamp(job.bytes(), 0);
    long repeat = number(job, PropertyNames.SCHEDULED_REPEAT);
    long period =
        Math.max(1, Math.min(LONGEST_PERIOD_MILLIS, number(job, PropertyNames.SCHEDULED_PERIOD)));
    long timeToLive = Math.min(Long.MAX_VALUE - now, number(job, TIME_TO_LIVE));
    byte[] copy = heap.view(job).rerouted(OF_SCHEDULE, Map.of());
    byte[] rest =
        repeat == 0
            ? null
            : heap.view(job)
                .rerouted(
                    Set.of(), Map.of(PropertyNames.SCHEDULED_REPEAT, Math.max(0, repeat) - 1));
    remove.run();
    Envelope.setTimes(copy, now, timeToLive > 0 ? now + timeToLive : 0);
    // Each copy needs an id of its own.
    Envelope.setSession(copy, Envelope.session(copy, 0) + scheduler.stamp());
    Envelope.showHints(copy);
    StoredMessage stored = heap.take(copy, 0, copy.length);
    router.route(target, stored, ClientIdentity.NODE, false);
    heap.release(stored);
    if (rest != null) {
      // What was missed while the node was down is not made up for all at once.
      keep(rest, due + period > now ? due + period : now + period, false);
    }
  }

  private boolean canTake(SendTarget target, StoredMessage job) {
    Admission admission = router.admission();
    return target.firstFull() == null
        && admission.mayRepeat(job, target)
        && (!router.needsJournal(job) || admission.whyNoDisk(target, job.footprint()) == null)
        && admission.new QuotaCheck().add(target, job, ClientIdentity.NODE) == null;
  }

  private long number(StoredMessage job, String property) {
    return heap.view(job).property(property) instanceof Long number ? number : 0;
  }
}
