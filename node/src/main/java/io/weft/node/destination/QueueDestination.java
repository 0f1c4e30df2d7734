package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.util.List;

/** A {@link MessageQueue} as a named destination. */
public final class QueueDestination extends Destination {
  private final MessageQueue queue;

  QueueDestination(Address address, MessageQueue queue) {
    super(address);
    this.queue = queue;
  }

  public MessageQueue queue() {
    return queue;
  }

  @Override
  public boolean hasRoom() {
    return queue.hasRoom();
  }

  @Override
  public String whyFull() {
    return queue.whyFull();
  }

  @Override
  int countQueues() {
    return 1;
  }

  @Override
  public boolean isCatchingUp() {
    return queue.isCatchingUp();
  }

  @Override
  public void describe(List<NodeSnapshot.Backlog> rows) {
    rows.add(NodeSnapshot.Backlog.of(address(), !hasRoom(), queue.flow()));
  }

  @Override
  void addQueues(StoredMessage message, ClientIdentity sender, List<MessageQueue> queues) {
    queues.add(queue);
  }

  @Override
  boolean isConsumed() {
    return queue.isConsumed();
  }

  @Override
  boolean holdsNothing() {
    return queue.isEmpty();
  }

  @Override
  void sweep() {
    super.sweep();
    queue.sweep();
  }

  @Override
  void clear() {
    queue.delete();
  }
}
