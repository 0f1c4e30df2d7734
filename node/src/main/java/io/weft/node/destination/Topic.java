package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.Wildcard;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.TopicRule;
import io.weft.node.memory.IndexShare;
import io.weft.node.policy.Policy;
import io.weft.node.queue.Bypass;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.queue.QueueContext;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Delays;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.topic.TopicLog;
import io.weft.node.topic.TopicLogs;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A topic, or a wildcard or composite over topics: a log for its plain subscribers, and a queue for
 * each named subscription.
 */
public final class Topic extends Destination {
  /** A log outlasts its last subscriber by so many sweeps, in case one comes back. */
  private static final int LINGER = 10;

  private static final int TIMER_BYTES = 80;

  final List<NamedSubscription> subscriptions = new ArrayList<>();

  /** The queues that collect its messages, such as those of a virtual topic. */
  final List<QueueDestination> queues = new ArrayList<>(0);

  /** This topic, and the wildcards and composites that match it. */
  final List<Topic> audience = new ArrayList<>();

  private final QueueContext context;
  private final TopicLogs logs;
  private final TopicHistories histories;
  private final List<Address> sources;
  private @Nullable TopicLog log;
  private @Nullable Bypass bypass;

  /** How many messages went by bypasses that have ended. */
  private long bypassed;

  private int idleSweeps;
  private long published;

  /** The messages that subscribers read or skipped in this topic's earlier, closed logs. */
  private long passedEarlier;

  /** The heap taken by messages that wait to be written to the log. */
  private long delayedBytes;

  Topic(
      Address address,
      List<Address> sources,
      Policy policy,
      QueueContext context,
      TopicLogs logs,
      TopicHistories histories) {
    super(address, policy);
    this.sources = List.copyOf(sources);
    this.histories = histories;
    this.context = context;
    this.logs = logs;
    audience.add(this);
  }

  /**
   * The topics and wildcards that its subscribers hear: its own address, or the parts of a
   * composite.
   */
  public List<Address> sources() {
    return sources;
  }

  /** The names in {@link #sources} of a wildcard or a composite; empty for one topic. */
  List<String> patterns() {
    return isComposite() || (!address().isTemporary() && Wildcard.isPattern(address().name()))
        ? sources.stream().map(Address::name).toList()
        : List.of();
  }

  boolean isComposite() {
    return sources.size() > 1;
  }

  @Override
  void setPolicy(Policy newPolicy, Function<Address, Destination> find) {
    fence("its policy has changed");
    super.setPolicy(newPolicy, find);
    subscriptions.forEach(each -> each.queue().setPolicy(newPolicy));
    if (log != null) {
      applyPolicyTo(log);
    }
    histories.trim(this);
  }

  /** The log for a new plain subscriber. */
  public TopicLog log() {
    fence("a subscriber has come");
    idleSweeps = 0;
    if (log == null) {
      log = logs.open(address());
      applyPolicyTo(log);
    }
    return log;
  }

  private void applyPolicyTo(TopicLog target) {
    target.setPolicy(policy().slowSubscriber(), policy().recordsInNotices());
  }

  public void setBypass(@Nullable Bypass value) {
    bypass = value;
  }

  /** Brings all messages back through the node, before a change that a bypass cannot follow. */
  public void fence(String reason) {
    if (bypass != null) {
      bypass.fence(reason);
    }
  }

  /** See {@link Bypass#afterFence}. */
  public void afterFence(Runnable then) {
    if (bypass == null) {
      then.run();
    } else {
      bypass.afterFence(then);
    }
  }

  /** Why messages must pass through the node, or null if a bypass could do all that it does. */
  public @Nullable String whyNoBypass() {
    if (!policy().direct()) {
      return "its policy has direct = false";
    } else if (!subscriptions.isEmpty() || !queues.isEmpty()) {
      return "it feeds a durable or shared subscription, or a queue";
    } else if (audience.size() > 1) {
      return "a wildcard or a composite matches it";
    } else if (forwards() || policy().retroactiveMessages() > 0) {
      return "it forwards or keeps its messages";
    } else if (policy().slowSubscriber() == TopicRule.Policy.DROP) {
      return "no subscriber may hold back its publisher";
    }
    return log == null || !log.hasReaders() ? "it has no subscriber" : null;
  }

  public boolean hasLog() {
    return log != null;
  }

  /** The log, which a topic has while a bypass has subscribers. */
  public TopicLog openLog() {
    return Objects.requireNonNull(log);
  }

  /** Whether the plain subscribers of a topic, which may be a wildcard, get its messages. */
  public boolean feeds(Topic other) {
    return audience.contains(other);
  }

  /** Whether a queue that a consumer reads gets its messages. */
  public boolean feeds(QueueConsumer consumer) {
    List<MessageQueue> fed = new ArrayList<>();
    listQueues(fed);
    return fed.stream().anyMatch(consumer::reads);
  }

  /** Counts the messages of a bypass that has ended. */
  public void countBypassed(long count) {
    published += count;
    bypassed += count;
  }

  public Stream<SubscriberCursor> readers() {
    return log == null ? Stream.empty() : log.readers();
  }

  /** The plain subscribers that get what is published here. */
  public Stream<SubscriberCursor> audienceSubscribers() {
    return audience.stream().flatMap(Topic::readers);
  }

  @Override
  public boolean hasRoom() {
    for (int i = 0; i < audience.size(); i++) {
      Topic topic = audience.get(i);
      for (int j = 0; j < topic.subscriptions.size(); j++) {
        if (!topic.subscriptions.get(j).queue().hasRoom()) {
          return false;
        }
      }
      for (int j = 0; j < topic.queues.size(); j++) {
        if (!topic.queues.get(j).hasRoom()) {
          return false;
        }
      }
      if ((topic.log != null && !topic.log.hasRoom())
          || (topic.delayedBytes > 0 && !context.heap().hasRoom(topic.delayedBytes))) {
        return false;
      }
    }
    return hasIndexRoom();
  }

  private boolean hasIndexRoom() {
    int count = 0;
    long bytes = 0;
    for (int i = 0; i < audience.size(); i++) {
      Topic topic = audience.get(i);
      count += topic.subscriptions.size() + topic.queues.size();
      for (int j = 0; j < topic.subscriptions.size(); j++) {
        bytes += topic.subscriptions.get(j).queue().indexBytes();
      }
      for (int j = 0; j < topic.queues.size(); j++) {
        bytes += topic.queues.get(j).queue().indexBytes();
      }
    }
    return IndexShare.haveRoom(context.heap().account(), count, bytes);
  }

  @Override
  public String whyFull() {
    if (!hasIndexRoom()) {
      return "the node's heap has no room to keep track of more messages in the queues and subscriptions that it feeds";
    }
    for (Topic topic : audience) {
      for (NamedSubscription each : topic.subscriptions) {
        if (!each.queue().hasRoom()) {
          return "for its " + each.key() + ", " + each.queue().whyFull();
        }
      }
      for (QueueDestination each : topic.queues) {
        if (!each.hasRoom()) {
          return "for the " + each.address() + ", which collects from it, " + each.whyFull();
        }
      }
      if (topic.log != null && !topic.log.hasRoom()) {
        return topic.log.whyFull();
      }
    }
    return "its delayed messages have reached their part of memoryLimit";
  }

  @Override
  void listQueues(List<MessageQueue> into) {
    for (int i = 0; i < audience.size(); i++) {
      Topic topic = audience.get(i);
      for (int j = 0; j < topic.subscriptions.size(); j++) {
        into.add(topic.subscriptions.get(j).queue());
      }
      for (int j = 0; j < topic.queues.size(); j++) {
        into.add(topic.queues.get(j).queue());
      }
    }
  }

  @Override
  public boolean isCatchingUp() {
    return log != null && log.isCatchingUp();
  }

  @Override
  public void describe(List<NodeSnapshot.Backlog> rows) {
    NodeSnapshot.Flow flow =
        log == null
            ? new NodeSnapshot.Flow(0, 0, 0, 0, published, passedEarlier)
            : log.flow(published, passedEarlier);
    rows.add(
        bypass == null
            ? NodeSnapshot.Backlog.of(
                address(), !hasRoom(), flow, new NodeSnapshot.Paths(0, bypassed, ""))
            : NodeSnapshot.Backlog.of(
                address(), !hasRoom(), bypass.addTo(flow), bypass.describe(bypassed)));
    subscriptions.forEach(each -> rows.add(each.describe()));
  }

  @Override
  void addQueues(StoredMessage message, ClientIdentity sender, Routing into) {
    for (int i = 0; i < audience.size(); i++) {
      Topic topic = audience.get(i);
      for (int j = 0; j < topic.subscriptions.size(); j++) {
        NamedSubscription subscription = topic.subscriptions.get(j);
        if (subscription.wants(context.heap().view(message), sender)) {
          into.queues.add(subscription.queue());
        }
      }
      for (int j = 0; j < topic.queues.size(); j++) {
        topic.queues.get(j).addQueues(message, sender, into);
      }
    }
  }

  @Override
  void onAccepted(StoredMessage message, ClientIdentity sender) {
    if (policy().retroactiveMessages() > 0) {
      histories.add(this, message, sender);
    }
  }

  @Override
  void appendToLogs(StoredMessage message, long accepted, long origin) {
    for (int i = 0; i < audience.size(); i++) {
      audience.get(i).published++;
      audience.get(i).append(message, accepted, origin);
    }
  }

  /**
   * Whether a message needs no queue, journal or timer, so that it can go straight from its frame
   * to the log.
   */
  boolean needsOnlyLog(byte[] bytes, int offset) {
    return !isDeleted()
        && audience.size() == 1
        && subscriptions.isEmpty()
        && queues.isEmpty()
        && !forwards()
        && policy().retroactiveMessages() == 0
        && !Envelope.isPersistent(bytes, offset)
        && !Envelope.hasHints(bytes, offset)
        && Envelope.deliveryTime(bytes, offset) <= Envelope.timestamp(bytes, offset);
  }

  /** Publishes a message that {@link #needsOnlyLog}. */
  void appendToLog(byte[] bytes, int offset, int length, long origin) {
    beforeAppend();
    published++;
    if (isHeldBack()) {
      StoredMessage message = context.heap().take(bytes, offset, length);
      append(message, context.scheduler().stamp(), origin);
      context.heap().release(message);
    } else if (log != null) {
      log.append(bytes, offset, length, context.scheduler().stamp(), origin);
    }
  }

  private void beforeAppend() {
    if (bypass != null) {
      bypass.beforeAdd();
    }
  }

  /** Whether earlier messages are yet to come from a bypass. */
  private boolean isHeldBack() {
    return bypass != null && bypass.isFencing();
  }

  private void append(StoredMessage message, long accepted, long origin) {
    beforeAppend();
    if (log == null) {
      return;
    }
    long time = Delays.deliveryTime(message.bytes(), 0);
    boolean isDue = time <= context.scheduler().now();
    if (isDue && !isHeldBack()) {
      log.append(message.bytes(), 0, message.length(), accepted, origin);
      return;
    }
    message.retain();
    delayedBytes += message.footprint();
    Runnable later =
        () -> {
          append(message, accepted, origin);
          delayedBytes -= message.footprint();
          context.heap().release(message);
        };
    if (isDue) {
      afterFence(later);
    } else {
      context.setTimer(time, TIMER_BYTES, later);
    }
  }

  @Override
  boolean isConsumed() {
    return (log != null && log.hasReaders())
        || subscriptions.stream().anyMatch(each -> each.queue().isConsumed());
  }

  @Override
  boolean holdsNothing() {
    return log == null && subscriptions.isEmpty() && queues.isEmpty();
  }

  @Override
  boolean isKept() {
    return super.isKept() || histories.has(this);
  }

  @Override
  void sweep() {
    super.sweep();
    List.copyOf(subscriptions).forEach(each -> sweep(each.queue()));
    if (log != null) {
      log.sweep();
    }
    idleSweeps = log == null || log.hasReaders() ? 0 : idleSweeps + 1;
    if (idleSweeps > LINGER) {
      closeLog();
    }
  }

  @Override
  void clear() {
    closeLog();
  }

  void closeLog() {
    if (log != null && !log.hasReaders()) {
      passedEarlier += log.passed();
      log.close();
      log = null;
    }
  }
}
