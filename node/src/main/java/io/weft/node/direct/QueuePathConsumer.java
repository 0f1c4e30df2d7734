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

/**
 * A queue's consumer in a grant. The messages that were in its rings stay reserved for it until the
 * client has said what it did with them. For the node's thread.
 */
final class QueuePathConsumer extends PathConsumer {
  private final QueueConsumer consumer;

  /** What the queue has taken over from its paths, in the order of sending. */
  private final List<Taken> taken = new ArrayList<>();

  private boolean isOpen;

  /** {@code mark} is where the message was in its ring. */
  private record Taken(DirectPath path, long mark, TakenMessage message) {}

  QueuePathConsumer(QueueConsumer consumer) {
    super(consumer, consumer.id(), consumer.sink());
    this.consumer = consumer;
  }

  @Override
  void open() {
    isOpen = true;
    sink.tell(new Reply.ConsumerPathsOpen(id, consumer.suspend(), 0));
  }

  void keep(DirectPath path, long mark, TakenMessage message) {
    taken.add(new Taken(path, mark, message));
  }

  /** Turns the messages that the client has taken into deliveries, and sends it the others. */
  @Override
  void onLeft(Request.ConsumerLeft report) {
    if (!isOpen) {
      return;
    }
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
    consumer.resume(report.last());
    // They stay with this consumer, as if fetched ahead. Another may already have later ones.
    boolean stays = report.keepsRest();
    for (Taken each : rest) {
      stays = stays && each.message().tryDeliver(consumer);
      if (!stays) {
        each.message().restore();
      }
    }
  }

  /** The client has gone without a report, so it may have seen any of the messages. */
  @Override
  void onLost() {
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
    return rest;
  }
}
