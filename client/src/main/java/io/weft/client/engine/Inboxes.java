package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ConsumerPreferences;
import io.weft.core.protocol.DeliverFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.LogFrame;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.ClientSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection's inboxes, and the acknowledgements that they have yet to write. */
public final class Inboxes implements DeliverFrame.Handler, LogFrame.Handler, NoticeFrame.Handler {
  final IdTable<Inbox> table = new IdTable<>("consumer");
  private final List<QueueInbox> owing = new ArrayList<>();

  /** The consumers whose direct paths are open. */
  private final List<PathMembership> direct = new ArrayList<>();

  private final Engine engine;
  final ArrayDeque<FeedInbox> awaitingRingView = new ArrayDeque<>();
  Consumer<String> onGap = reason -> {};
  private LargeDeliveries largeMessages = new LargeDeliveries();

  /** The times, by the nano clock, at which delayed redeliveries are due. */
  private final PriorityQueue<Long> alarms = new PriorityQueue<>((a, b) -> Long.signum(a - b));

  Inboxes(Engine engine) {
    this.engine = engine;
  }

  public Inbox consume(Address queue, String selector, ConsumeMode consumeMode)
      throws ClientException {
    return openQueueInbox(
        queue,
        consumeMode,
        (id, preferences) -> new Request.Consume(id, queue, selector, consumeMode, preferences));
  }

  public Inbox join(String name, SubscriptionSpec spec, ConsumeMode consumeMode)
      throws ClientException {
    return openQueueInbox(
        spec.topic(),
        consumeMode,
        (id, preferences) -> new Request.Join(id, name, spec, consumeMode, preferences));
  }

  private Inbox openQueueInbox(
      Address address,
      ConsumeMode consumeMode,
      BiFunction<Integer, ConsumerPreferences, Request> request)
      throws ClientException {
    NameOptions options = DestinationName.of(address).options();
    long window = largestWindow(options);
    ConsumerPreferences preferences =
        new ConsumerPreferences(
            window == 0 ? 0 : options.get(NameOptions.PREFETCH_SIZE).intValue(),
            engine.redelivery == null ? List.of() : List.of(engine.redelivery));
    return open(
        new QueueInbox(engine, address, consumeMode, window, id -> request.apply(id, preferences)));
  }

  /** A window is in bytes, so a number of messages is taken at the size of the smallest. */
  private long largestWindow(NameOptions options) {
    long windowSize = engine.settings.get(ClientSettings.CONSUMER_WINDOW_SIZE);
    return options.isGiven(NameOptions.PREFETCH_SIZE)
        ? Math.min(options.get(NameOptions.PREFETCH_SIZE) * FrameKind.LEAST_COST, windowSize)
        : windowSize;
  }

  public FeedInbox subscribe(Address topic, @Nullable MessageSelector selector, boolean noLocal)
      throws ClientException {
    return open(new FeedInbox(engine, topic, selector, noLocal));
  }

  private <T extends Inbox> T open(T inbox) {
    table.put(inbox.id, inbox);
    inbox.onLink();
    return inbox;
  }

  /** Sets the listener that is told, with the reason, when a subscriber has missed messages. */
  public void onGap(Consumer<String> listener) {
    onGap = listener;
  }

  /**
   * Removes and returns a subscriber that has been offered a ring but has not mapped it yet, or
   * null. The I/O thread maps it.
   */
  public @Nullable FeedInbox takeAwaitingRingView() {
    return awaitingRingView.poll();
  }

  public boolean hasAwaitingRingView() {
    return !awaitingRingView.isEmpty();
  }

  @Override
  public void onDeliver(
      int consumer, int epoch, long delivery, long id, int count, Decoder message) {
    queueInbox(consumer).onDeliver(epoch, delivery, id, count, message);
  }

  @Override
  public void onLargeDeliver(
      int consumer, int epoch, long delivery, long id, int count, int length) {
    largeMessages.expect(
        length, queueInbox(consumer).onLargeDeliver(epoch, delivery, id, count, length));
  }

  void onFragment(Decoder frame) {
    largeMessages.onFragment(frame);
  }

  void onPathsOpen(PathMembership paths) {
    direct.add(paths);
  }

  void onPathsLeft(PathMembership paths) {
    direct.remove(paths);
  }

  /** Tells whether anything has happened on a direct path. */
  boolean pollPaths() {
    boolean worked = false;
    for (int i = direct.size() - 1; i >= 0; i--) {
      worked |= direct.get(i).poll();
    }
    return worked;
  }

  /** Sends the acknowledgements of linked paths. */
  void flushReceipts() {
    for (int i = 0; i < direct.size(); i++) {
      direct.get(i).flushReceipts();
    }
  }

  void armPaths(boolean isArmed) {
    for (int i = 0; i < direct.size(); i++) {
      direct.get(i).arm(isArmed);
    }
  }

  private QueueInbox queueInbox(int consumer) {
    if (table.get(consumer) instanceof QueueInbox inbox) {
      return inbox;
    }
    throw new MalformedException("a queue's delivery for a topic's subscriber");
  }

  @Override
  public void onLog(int consumer, long head, long position, Decoder bytes) {
    feedInbox(consumer).onLog(head, position, bytes);
  }

  @Override
  public void onNotice(int consumer, long head, Decoder bytes) {
    feedInbox(consumer).onNotice(head, bytes);
  }

  private FeedInbox feedInbox(int consumer) {
    if (table.get(consumer) instanceof FeedInbox inbox) {
      return inbox;
    }
    throw new MalformedException("a topic's log for a queue's consumer");
  }

  void onLinkLost() {
    largeMessages = new LargeDeliveries();
    owing.clear();
    awaitingRingView.clear();
    table.all().forEach(Inbox::onLinkLost);
  }

  void owe(QueueInbox inbox) {
    owing.add(inbox);
  }

  void writeAcks() {
    for (int i = 0; i < owing.size(); i++) {
      owing.get(i).writeAck();
    }
    owing.clear();
  }

  void setAlarm(long nanos) {
    alarms.add(nanos);
  }

  /**
   * Nanoseconds until a delayed redelivery is due, when waiting consumers must check their inboxes
   * though nothing has arrived.
   */
  public long nanosUntilAlarm(long now) {
    boolean rang = false;
    while (!alarms.isEmpty() && alarms.element() - now <= 0) {
      alarms.remove();
      rang = true;
    }
    return rang ? 0 : alarms.isEmpty() ? Long.MAX_VALUE : alarms.element() - now;
  }
}
