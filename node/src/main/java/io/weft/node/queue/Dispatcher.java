package io.weft.node.queue;

import io.weft.node.turn.Chore;
import java.util.ArrayList;
import java.util.List;

/** Deals one queue's ready messages to its consumers in turn, at the end of the node's turn. */
final class Dispatcher {
  final Groups groups = new Groups(this::reconsider);
  final Chore chore = new Chore(this::run);

  private final List<QueueConsumer> consumers = new ArrayList<>();
  private final List<QueueConsumer> draining = new ArrayList<>();
  private final MessageQueue queue;
  private int next;
  private boolean groupFreed;

  Dispatcher(MessageQueue queue) {
    this.queue = queue;
  }

  void add(QueueConsumer consumer) {
    consumers.add(consumer);
  }

  void remove(QueueConsumer consumer) {
    consumers.remove(consumer);
    groups.releaseAfter(consumer, 0);
  }

  /** Has every consumer look again at what it passed over, since a group is free. */
  private void reconsider() {
    groupFreed = true;
    wake();
  }

  boolean hasTakers() {
    return consumers.stream().anyMatch(consumer -> !consumer.isBrowser());
  }

  void wake() {
    queue.context.agenda().soon(chore);
  }

  /** Tells the consumer when it has been sent all that it can be. */
  void drain(QueueConsumer consumer) {
    if (!draining.contains(consumer)) {
      draining.add(consumer);
    }
    wake();
  }

  private void run() {
    for (int declined = 0; declined < consumers.size() && queue.hasReady(); ) {
      if (groupFreed) {
        groupFreed = false;
        declined = 0;
        queue.lanes().forEach(Lane::rewindAll);
      }
      if (next >= consumers.size()) {
        next = 0;
      }
      declined = consumers.get(next++).deliverOne() ? 0 : declined + 1;
    }
    if (!draining.isEmpty()) {
      draining.removeIf(QueueConsumer::finishDrains);
    }
  }
}
