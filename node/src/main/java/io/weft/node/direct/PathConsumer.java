package io.weft.node.direct;

import io.weft.core.codec.MalformedException;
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
 * One consumer's part in a grant. It outlasts the grant, until the client has said what it did with
 * the messages that were in its rings. For the node's thread.
 */
final class PathConsumer {
  final QueueConsumer consumer;
  final PathPeer peer;

  /** One from each producer, in the order of the offer. */
  final List<DirectPath> paths = new ArrayList<>();

  /** What the queue has taken over from those paths, in the order of sending. */
  private final List<Taken> taken = new ArrayList<>();

  private boolean isOpen;

  private record Taken(DirectPath path, TakenMessage message) {}

  PathConsumer(QueueConsumer consumer, PathPeer peer) {
    this.consumer = consumer;
    this.peer = peer;
  }

  void open() {
    isOpen = true;
    peer.sink.tell(new Reply.ConsumerPathsOpen(consumer.id(), consumer.suspend()));
  }

  void keep(DirectPath path, TakenMessage message) {
    taken.add(new Taken(path, message));
  }

  /** Turns the messages that the client has taken into deliveries, and sends it the others. */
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

  /** Throws unless {@link #onLeft} can act on a report. */
  void check(Request.ConsumerLeft report) {
    if (report.last() < 0
        || report.last() > Long.MAX_VALUE / 2
        || report.taken().stream()
            .anyMatch(run -> run.path() < 0 || run.path() >= paths.size() || run.count() <= 0)) {
      throw new MalformedException("a report on direct paths that it did not have");
    }
  }

  /** The client has gone without a report, so it may have seen any of the messages. */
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
