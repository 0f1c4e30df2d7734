package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.selector.MessageSelector;
import io.weft.node.policy.Policy;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link MessageQueue} as a named destination. */
public sealed class QueueDestination extends Destination permits Transit {
  private final MessageQueue queue;

  /** The topic that its name has it collect from. It is set when the queue is made or recovered. */
  @Nullable Address ownTopic;

  private @Nullable MessageSelector ownFilter;

  /** The topic that it collects from, by its name or by its policy. */
  private @Nullable Topic topic;

  QueueDestination(MessageQueue queue, @Nullable Address ownTopic) {
    super(queue.origin().address(), queue.policy());
    this.queue = queue;
    this.ownTopic = ownTopic;
  }

  @Nullable Address topic() {
    return topic == null ? null : topic.address();
  }

  /**
   * The topic to which a reader of this queue needs a right too. There is none if an operator has
   * declared the queue.
   */
  @Nullable Address guardedTopic() {
    return isDeclared ? null : ownTopic;
  }

  /** Collects from this topic from now on, or from none. */
  void collectFrom(@Nullable Topic newTopic) {
    if (topic != null) {
      topic.queues.remove(this);
    }
    topic = newTopic;
    if (topic != null) {
      topic.fence("a queue collects from it");
      topic.queues.add(this);
    }
  }

  /** Takes on the attributes that options in its name ask for, and journals them with the queue. */
  void setAttributes(boolean exclusive, @Nullable MessageSelector filter) {

    if (filter != null) {
      queue.fence("it has a filter");
      ownFilter = filter;
    }
    if (exclusive) {
      queue.makeExclusive();
    }
    queue
        .records()
        .setAttributes(
            id ->
                new Entry.QueueAttributes(
                    id,
                    ownTopic == null ? "" : ownTopic.name(),
                    queue.isOwnExclusive(),
                    ownFilter == null ? "" : ownFilter.storedText()));
    if (isLasting()) {
      queue.records().define();
    }
  }

  /** The selector of the messages that it takes. */
  @Nullable MessageSelector filter() {
    return ownFilter == null ? policy().filter() : ownFilter;
  }

  /** Whether every message that is sent here enters this queue and no other. */
  public boolean isPlain() {
    return !forwards() && filter() == null;
  }

  @Override
  void setPolicy(Policy newPolicy, Function<Address, Destination> find) {
    super.setPolicy(newPolicy, find);
    queue.setPolicy(newPolicy);
  }

  @Override
  boolean isKept() {
    return super.isKept() || isLiteral || isLasting();
  }

  /**
   * Whether its name has given it a topic or a filter, which must also hold for senders that do not
   * repeat them. It is then journalled at once, and stays until it is deleted.
   */
  boolean isLasting() {
    return ownTopic != null || ownFilter != null;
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
  void listQueues(List<MessageQueue> into) {
    into.add(queue);
  }

  @Override
  public boolean isCatchingUp() {
    return queue.isCatchingUp();
  }

  @Override
  public void describe(List<NodeSnapshot.Backlog> rows) {
    rows.add(
        NodeSnapshot.Backlog.of(
            address(), queue.holdsBackProducers(), queue.flow(), queue.paths()));
  }

  @Override
  void addQueues(StoredMessage message, ClientIdentity sender, Routing into) {
    if (into.matches(filter(), message)) {
      into.queues.add(queue);
    }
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
    sweep(queue);
  }

  @Override
  void clear() {
    collectFrom(null);
    queue.delete();
  }
}
