package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.queue.TakenMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A queue's consumer in a grant. The messages that were in its rings stay reserved for it until the
 * client has said what it did with them. For the node's thread.
 */
final class QueuePathConsumer extends PathConsumer {
  private final QueueConsumer consumer;

  /** What the queue has taken over from its paths, in the order of sending. */
  private final List<Taken> taken = new ArrayList<>();

  private State state = State.OFFERED;

  private enum State {
    OFFERED,
    OPEN,
    /** The client has reported, and the consumer waits for producers to hand over. */
    LEFT,
    RESUMED,
    LOST
  }

  /** {@code mark} is where the message was in its ring. */
  private record Taken(DirectPath path, long mark, TakenMessage message) {}

  QueuePathConsumer(QueueConsumer consumer) {
    super(consumer, consumer.id(), consumer.sink());
    this.consumer = consumer;
  }

  @Override
  void open() {
    state = State.OPEN;
    sink.tell(new Reply.ConsumerPathsOpen(id, consumer.suspend(), 0));
  }

  /** {@code mayBeOvertaken} says that it is flagged if it can no longer stay with this consumer. */
  void keep(DirectPath path, long mark, TakenMessage message, boolean mayBeOvertaken) {
    if (state == State.OPEN || state == State.LEFT) {
      taken.add(new Taken(path, mark, message));
    } else if (state == State.LOST && consumer.isAtMostOnce()) {
      message.remove();
    } else if (state == State.LOST || mayBeOvertaken) {
      message.restoreFlagged();
    } else {
      message.restore();
    }
  }

  /** Turns the messages that the client has taken into deliveries, and then sends it the others. */
  @Override
  void onLeft(Request.ConsumerLeft report, Consumer<Runnable> whenAllAreTaken) {
    if (state != State.OPEN) {
      return;
    }
    state = State.LEFT;
    Set<Taken> rest = removeAcknowledged();
    Map<DirectPath, ArrayDeque<Taken>> byPath = new HashMap<>();
    paths.forEach(path -> byPath.put(path, new ArrayDeque<>()));
    rest.forEach(each -> Objects.requireNonNull(byPath.get(each.path())).add(each));
    long number =
        report.last() - report.taken().stream().mapToLong(Request.ConsumerLeft.Run::count).sum();
    for (Request.ConsumerLeft.Run run : report.taken()) {
      number += run.count();
      // The node may lack the run's first messages, if a commit has crossed the report.
      ArrayDeque<Taken> messages = Objects.requireNonNull(byPath.get(paths.get(run.path())));
      while (!messages.isEmpty()) {
        int toEnd = Mark.recordsBetween(messages.element().mark(), run.mark());
        if (toEnd == 0 || toEnd > run.count()) {
          break;
        }
        Taken next = messages.remove();
        rest.remove(next);
        consumer.skipTo(number - toEnd);
        next.message().countAsDelivered(consumer);
      }
    }
    consumer.skipTo(report.last());
    taken.addAll(rest);
    if (report.keepsRest()) {
      consumer.onGiveBack(() -> resume(false));
      whenAllAreTaken.accept(() -> resume(true));
    } else {
      resume(false);
    }
  }

  private void resume(boolean keepsRest) {
    if (state != State.LEFT) {
      return;
    }
    state = State.RESUMED;
    consumer.resume();
    // They stay with this consumer, as if fetched ahead. Another may already have later ones.
    boolean stays = keepsRest;
    for (Taken each : taken) {
      stays = stays && each.message().tryDeliver(consumer);
      if (!stays) {
        each.message().restore();
      }
    }
    taken.clear();
  }

  /** The client has gone without a report, so it may have seen any of the messages. */
  @Override
  void onLost() {
    state = State.LOST;
    removeAcknowledged().forEach(each -> each.message().countAsDelivered(consumer));
  }

  /** Lets the client acknowledge no more, and returns the messages that remain, in order. */
  private Set<Taken> removeAcknowledged() {
    Map<DirectPath, Integer> acknowledged = new HashMap<>();
    paths.forEach(path -> acknowledged.put(path, path.closeReceipts()));
    Set<Taken> rest = new LinkedHashSet<>();
    for (Taken each : taken) {
      if (acknowledged.merge(each.path(), -1, Integer::sum) >= 0) {
        each.message().remove();
      } else {
        rest.add(each);
      }
    }
    taken.clear();
    return rest;
  }
}
