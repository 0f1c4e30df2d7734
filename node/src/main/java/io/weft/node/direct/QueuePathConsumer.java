package io.weft.node.direct;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.queue.TakenMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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

  private record Taken(DirectPath path, TakenMessage message) {}

  QueuePathConsumer(QueueConsumer consumer) {
    super(consumer, consumer.id(), consumer.sink());
    this.consumer = consumer;
  }

  @Override
  void open() {
    isOpen = true;
    sink.tell(new Reply.ConsumerPathsOpen(id, consumer.suspend(), 0));
  }

  void keep(DirectPath path, TakenMessage message) {
    taken.add(new Taken(path, message));
  }

  /** Turns the messages that the client has taken into deliveries, and sends it the others. */
  @Override
  void onLeft(Request.ConsumerLeft report) {
    if (!isOpen) {
      return;
    }
    Set<TakenMessage> rest = removeAcknowledged();
    List<Iterator<TakenMessage>> byPath =
        paths.stream().map(path -> messagesOf(path, rest).iterator()).toList();
    long number =
        report.last() - report.taken().stream().mapToLong(Request.ConsumerLeft.Run::count).sum();
    for (Request.ConsumerLeft.Run run : report.taken()) {
      consumer.skipTo(number);
      number += run.count();
      // A producer that has damaged its ring may leave the node with less than the consumer had.
      Iterator<TakenMessage> messages = byPath.get(run.path());
      for (int i = 0; i < run.count() && messages.hasNext(); i++) {
        TakenMessage message = messages.next();
        rest.remove(message);
        message.countAsDelivered(consumer);
      }
    }
    consumer.resume(report.last());
    // They stay with this consumer, as if fetched ahead. Another may already have later ones.
    boolean stays = report.keepsRest();
    for (TakenMessage message : rest) {
      stays = stays && message.tryDeliver(consumer);
      if (!stays) {
        message.restore();
      }
    }
  }

  /** The client has gone without a report, so it may have seen any of the messages. */
  @Override
  void onLost() {
    removeAcknowledged().forEach(message -> message.countAsDelivered(consumer));
  }

  private List<TakenMessage> messagesOf(DirectPath path, Set<TakenMessage> among) {
    return taken.stream()
        .filter(each -> each.path() == path && among.contains(each.message()))
        .map(Taken::message)
        .toList();
  }

  /** Lets the client acknowledge no more, and returns the messages that remain, in order. */
  private Set<TakenMessage> removeAcknowledged() {
    Map<DirectPath, Integer> acknowledged = new HashMap<>();
    paths.forEach(path -> acknowledged.put(path, path.closeReceipts()));
    Set<TakenMessage> rest = new LinkedHashSet<>();
    for (Taken each : taken) {
      if (acknowledged.merge(each.path(), -1, Integer::sum) >= 0) {
        each.message().remove();
      } else {
        rest.add(each.message());
      }
    }
    return rest;
  }
}
