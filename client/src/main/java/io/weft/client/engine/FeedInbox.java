package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.feed.Feed;
import io.weft.core.feed.NoticeSeal;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.UserStamp;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.ring.LogRecord;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.ClientSettings;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The inbox of a plain subscriber, which reads a topic's log. The node keeps only the subscriber's
 * position in the log, so this class applies the selector, expires and redelivers by itself.
 */
public final class FeedInbox extends Inbox {
  /**
   * The most records that one read may skip, so that other threads get the connection's lock too.
   */
  private static final int SKIP_LIMIT = 4096;

  /**
   * A subscriber acknowledges on its direct path only after so many bytes. That only frees space in
   * the ring, and takes an atomic instruction.
   */
  private static final int RECEIPT_BYTES = 2048;

  private static final String SHORT_OF_MEMORY = "a subscriber is short of memory";

  private final PriorityQueue<Delivery> again =
      new PriorityQueue<>(
          Comparator.<Delivery>comparingLong(each -> each.time)
              .thenComparingLong(each -> each.number));
  private MessageView view = new MessageView();

  private final @Nullable MessageSelector selector;
  private final boolean noLocal;
  private final long createdAt;
  private @Nullable Feed feed;
  private @Nullable FeedMemory memory;
  private @Nullable Delivery next;

  /** The bytes that {@link #next} is charged in the memory account. */
  private long nextBytes;

  private long since;

  /**
   * The point to resume from on a new link. These four fields are the node's incarnation, the log's
   * id, the position in it, and the next message's number.
   */
  private long incarnation;

  private long ring;
  private long position;
  private long number;

  /** Numbers the deliveries in order, even across different logs. */
  private long order;

  private long missed;

  /** The publisher of the latest direct path. */
  private long directOrigin;

  private final PastPaths pastPaths = new PastPaths();

  /** The latest linked path. */
  private PastPaths.@Nullable Path linkedPath;

  private int unreceipted;

  /**
   * How many of this subscriber's dead letters wait for room in DLQ. It delivers nothing meanwhile.
   */
  private int refusedLetters;

  /**
   * Until this time, in nanoseconds after {@link #createdAt}, a delayed redelivery holds back all
   * messages.
   */
  private long pausedUntil;

  private @Nullable RingAccess access;

  FeedInbox(Engine engine, Address topic, @Nullable MessageSelector selector, boolean noLocal)
      throws ClientException {
    super(engine, topic);
    this.selector = selector;
    this.noLocal = noLocal;
    createdAt = engine.nanoClock.getAsLong();
  }

  @Override
  Request request() {
    return new Request.Subscribe(
        id,
        address,
        incarnation == engine.parameters().incarnation() ? ring : 0,
        position,
        List.of(number));
  }

  @Override
  void onAttached(Reply reply) {
    if (!(reply instanceof Reply.Subscribed start)) {
      throw new MalformedException("an answer that starts no subscription");
    }
    long window =
        Math.max(
            4096,
            Math.min(
                engine.settings.get(ClientSettings.CONSUMER_WINDOW_SIZE),
                start.descriptor().length == 0 ? 1 << 30 : 256 << 10));
    boolean again = opening().isDone() || replacesAnother;
    boolean sameLog = incarnation == engine.parameters().incarnation() && ring == start.ring();
    // Go by the numbers, since a message on a direct path may or may not have a place in the log.
    boolean startsAnew = position != start.position() || start.position() == start.head();
    if (!sameLog || (startsAnew && start.number() > number)) {
      if (again) {
        reportGap(sameLog ? start.number() - number : -1, " while it had no link");
        // A new incarnation of the node accepted all its messages after this subscription began,
        // whatever its clock says.
        since = incarnation == engine.parameters().incarnation() ? since : Long.MIN_VALUE;
      } else {
        since = start.since();
      }
      number = start.number();
    }
    if (!sameLog) {
      paths.onNewLog();
    }
    incarnation = engine.parameters().incarnation();
    ring = start.ring();
    feed =
        new Feed(
            (keep, from, until) -> FetchFrame.write(engine.writer, id, keep, from, until),
            start.position(),
            start.capacity(),
            (int) window,
            engine.parameters().maxMessageSize() + UserStamp.LARGEST);
    memory = new FeedMemory(this, feed);
    access = new RingAccess(engine, id, feed);
    if (start.descriptor().length > 0) {
      access.onOffer(start.descriptor());
      // Only the thread that opens a consumer maps the ring by itself.
      if (again || onDisplaced != null) {
        engine.inboxes.awaitingRingView.add(this);
      }
    }
  }

  @Override
  void onLinkedPathsOpen(PathOffer offer, Reply.ConsumerPathsOpen start) {
    linkedPath = pastPaths.add(offer, start, Objects.requireNonNull(feed).position());
  }

  private void onPathLost(Reply.PathLost lost) {
    PastPaths.Path path = pastPaths.find(lost.path());
    if (path != null) {
      long had = path == linkedPath ? paths.countReceived(path.passed) : path.passed;
      if (lost.sent() > had) {
        reportGap(lost.sent() - had, ", which were on a direct path when their publisher died");
      }
    }
  }

  void onNotification(Reply.FeedNotification notification) {
    if (notification instanceof Reply.PathLost lost) {
      onPathLost(lost);
      return;
    } else if (feed == null || access == null) {
      return;
    }
    if (notification instanceof Reply.RingOffered offered) {
      access.onOffer(offered.descriptor());
      engine.inboxes.awaitingRingView.add(this);
    } else if (notification instanceof Reply.RingWithdrawn) {
      access.giveBack();
    } else if (notification instanceof Reply.NoticeKey key) {
      feed.unsealWith(new NoticeSeal(key.key()));
    } else if (feed.isRewinding()) {
      // The notification concerns bytes that will be fetched again.
      return;
    } else if (notification instanceof Reply.Skipped skipped) {
      engine.counts.add(ConnectionCounters.Count.LAPS, 1);
      feed.skipTo(skipped.position());
      Objects.requireNonNull(memory).onPassed();
      skipTo(skipped.number(), ", because it was too slow for the policy drop");
    } else {
      engine.counts.add(ConnectionCounters.Count.LAPS, 1);
      engine.counts.add(ConnectionCounters.Count.SPILLS, 1);
    }
  }

  @Override
  void onFailed(Failure why) {
    super.onFailed(why);
    paths.leave(false, "a subscriber has been cut off");
    if (access != null) {
      access.giveBack();
    }
  }

  /** Reports the messages before this number as missed, unless they have come by a direct path. */
  private void skipTo(long later, String why) {
    if (later > number) {
      reportGap(later - number, why);
      number = later;
    }
  }

  private void addMissed(long count) {
    missed = missed < 0 || count < 0 ? -1 : missed + count;
  }

  private void reportGap(long count, String why) {
    addMissed(count);
    engine.counts.add(ConnectionCounters.Count.GAPS, 1);
    engine.counts.add(ConnectionCounters.Count.MISSED, Math.max(0, count));
    engine.inboxes.onGap.accept(
        "A subscriber to "
            + address
            + (count < 0 ? " may have missed messages" : " missed " + count + " messages")
            + why);
  }

  /** This subscriber's access to the ring on the current link, or null. */
  public @Nullable RingAccess ringAccess() {
    return access;
  }

  void countRefusedLetters(int change) {
    refusedLetters += change;
  }

  boolean isBehind() {
    return feed != null && failure == null && feed.isBehind();
  }

  /**
   * Reports the feed's position, so that the node's figure for this subscriber's lag is current.
   */
  void report() {
    if (feed != null) {
      feed.report();
    }
    InboundPaths open = paths.open();
    if (open != null) {
      giveReceipt(open);
    }
  }

  @Override
  void tick() {
    report();
    if (paths.isLinked()) {
      paths.tick();
    }
    if (memory != null) {
      memory.tick();
      // Charge a peeked message only until the next tick, so that one that is never taken does not
      // keep memory from other consumers.
      nextBytes = 0;
      freeMemory();
    }
    if (access != null) {
      access.tick();
    }
  }

  void onLog(long head, long from, Decoder bytes) {
    if (feed != null && !closed) {
      feed.onLog(head, from, bytes.array(), bytes.position(), bytes.remaining());
    }
  }

  void onNotice(long head, Decoder bytes) {
    if (feed != null && access != null && !closed) {
      feed.onNotice(head, bytes.array(), bytes.position(), bytes.remaining());
      access.trustIfHeard();
    }
  }

  @Override
  public @Nullable Delivery peek() {
    if (refusedLetters > 0 || isPaused()) {
      return null;
    }
    while (!again.isEmpty() && again.element().time <= engine.nanoClock.getAsLong() - createdAt) {
      if (!hasExpired(again.element().message, 0)) {
        return again.element();
      }
      again.remove();
    }
    if (next != null && hasExpired(next.message, 0)) {
      addMissed(next.missed);
      next = null;
    }
    if (next == null) {
      next = read();
      nextBytes = next == null ? 0 : footprint(next.length);
      freeMemory();
    }
    return next;
  }

  private boolean isPaused() {
    return !again.isEmpty() && pausedUntil > engine.nanoClock.getAsLong() - createdAt;
  }

  private @Nullable Delivery read() {
    try {
      return feed == null || memory == null || closed ? null : read(feed, memory);
    } catch (IOException | MalformedException e) {
      engine.lose(e);
    } catch (OutOfMemoryError e) {
      paths.leave(false, SHORT_OF_MEMORY);
      Objects.requireNonNull(memory).onOutOfMemory();
    }
    return null;
  }

  private void onDry(FeedMemory room) {
    room.onDry();
    int length = room.wanted();
    if (!room.isTooLarge()) {
      return;
    }
    byte[] header = Objects.requireNonNull(feed).nextHeader();
    long recordNumber = LogRecord.number(header, 0);
    long origin = LogRecord.origin(header, 0);
    boolean isNew = !cameDirect(recordNumber, origin);
    if (room.passOver()) {
      pass(recordNumber, origin);
      if (isNew) {
        reportGap(1, ": " + whyTooLarge(length));
      }
    }
  }

  @Override
  void freeMemory() {
    if (memory == null || !memory.isAmidLargeRecord()) {
      long needed = withListeners + nextBytes;
      if (reservation.surplus(needed) > 0 || reservation.isWaiting()) {
        reservation.hold(needed);
      }
    }
  }

  private @Nullable Delivery read(Feed from, FeedMemory room) throws IOException {
    for (int skipped = 0; skipped < SKIP_LIMIT; skipped++) {
      InboundPaths open = paths.readable();
      if (open != null && from.position() >= paths.position()) {
        Delivery direct = pull(open);
        if (direct != null || (paths.open() != null && !open.hasNext())) {
          return direct;
        }
        continue;
      }
      int record = from.peek();
      if (record < 0) {
        onDry(room);
        return null;
      }
      byte[] header = from.bytes();
      byte[] large = from.largeMessage();
      byte[] bytes = large == null ? header : large;
      int start = large == null ? record + LogRecord.HEADER : 0;
      int length = LogRecord.length(header, record) - LogRecord.HEADER;
      Envelope.check(bytes, start, length);
      long recordNumber = LogRecord.number(header, record);
      long origin = LogRecord.origin(header, record);
      boolean wanted =
          !cameDirect(recordNumber, origin)
              && LogRecord.accepted(header, record) >= since
              && wants(bytes, start, length, publisherOf(origin));
      Delivery delivery = wanted ? new Delivery(from.message(), ++order, 0, 1, 0) : null;
      // Only now, since the record is read again if the heap has had no room for it.
      pass(recordNumber, origin);
      from.advance();
      if (room.isAmidLargeRecord()) {
        room.onPassed();
        // The view would keep the large message alive.
        view = selector == null ? view : new MessageView();
        reservation.hold(withListeners + (delivery == null ? 0 : footprint(length)));
      }
      if (delivery != null) {
        return withMissed(delivery);
      }
    }
    engine.markUnfinished();
    return null;
  }

  /**
   * Whether a record of the log repeats a message of a direct path. The origin is compared too, so
   * that a publisher that miscounts hides only its own messages.
   */
  private boolean cameDirect(long recordNumber, long origin) {
    PastPaths.Path path = pastPaths.find(origin);
    return path == null ? recordNumber < number && origin == directOrigin : path.hasPassed(origin);
  }

  private long publisherOf(long origin) {
    PastPaths.Path path = pastPaths.find(origin);
    return path == null ? origin : path.origin;
  }

  private void pass(long recordNumber, long origin) {

    if (recordNumber >= number || origin != directOrigin) {
      skipTo(recordNumber, ", which took a direct path that it was not on, or that was damaged");
      number = recordNumber + 1;
    }
  }

  private boolean wants(byte[] bytes, int start, int length, long origin) {
    if (noLocal && origin == engine.origin) {
      engine.counts.add(ConnectionCounters.Count.HIDDEN, 1);
      return false;
    }
    return !hasExpired(bytes, start)
        && (selector == null || selector.matches(view.wrap(bytes, start, length), 1));
  }

  private Delivery withMissed(Delivery delivery) {
    delivery.missed = missed;
    missed = 0;
    return delivery;
  }

  /**
   * Passes the next message on the direct path, if there is one, and returns it if it is wanted.
   */
  private @Nullable Delivery pull(InboundPaths open) {
    int length = open.next(Integer.MAX_VALUE);
    if (length == 0) {
      if (paths.open() == null) {
        paths.dropUnread();
      } else {
        open.giveCredit(Integer.MAX_VALUE);
        giveReceipt(open);
      }
      return null;
    }
    // In either case the node then puts the rest into the log, whose feed can wait for memory.
    if (length > 0 && !reservation.tryHold(withListeners + footprint(length))) {
      paths.leave(false, SHORT_OF_MEMORY);
      return null;
    }
    byte[] message = new byte[Math.max(0, length)];
    if (length < 0 || !open.copy(message)) {
      paths.leave(false, PathMembership.DAMAGED);
      return null;
    }
    Delivery delivery =
        wants(message, 0, length, open.origin()) ? new Delivery(message, ++order, 0, 1, 0) : null;
    if (paths.isLinked()) {
      PastPaths.Path path = Objects.requireNonNull(linkedPath);
      path.passed = open.number() - path.firstNumber;
      number = open.number();
    } else {
      directOrigin = open.origin();
      pass(open.number() - 1, directOrigin);
    }
    unreceipted += length;
    if (unreceipted >= RECEIPT_BYTES) {
      giveReceipt(open);
    }
    if (selector != null && length > Reservation.UNCOUNTED) {
      view = new MessageView();
    }
    if (delivery == null) {
      return null;
    }
    delivery.isDirect = true;
    return withMissed(delivery);
  }

  private void giveReceipt(InboundPaths open) {
    unreceipted = 0;
    open.acknowledge(open.number());
  }

  @Override
  void remove(Delivery delivery) {
    if (delivery == next) {
      next = null;
      nextBytes = 0;
      freeMemory();
    } else {
      again.remove();
    }
  }

  @Override
  void acknowledge(DeliveryRange range) {}

  @Override
  public @Nullable Delivery takeAndAcknowledge() {
    Delivery taken = again.isEmpty() && next == null && refusedLetters == 0 ? read() : null;
    if (taken != null) {
      engine.counts.add(ConnectionCounters.Count.RECEIVED, 1);
      onReturning(taken);
    }
    freeMemory();
    return taken;
  }

  @Override
  void redeliver(DeliveryRange range, DeliveryOutcome outcome) {
    if (closed) {
      return;
    }
    RedeliveryPolicy redelivery = redelivery();
    long now = engine.nanoClock.getAsLong();
    for (Delivery failed : Objects.requireNonNull(range.kept)) {
      long delay = TimeUnit.MILLISECONDS.toNanos(redelivery.delayAfter(failed.count));
      if (outcome == DeliveryOutcome.UNSEEN) {
        again.add(failed);
      } else if (redelivery.isSpent(failed.count)) {
        engine.deadLetters.handIn(this, address, failed);
      } else if (delay == 0) {
        again.add(failed.again(0));
      } else if (redelivery.ordered() || isGrouped(failed)) {
        again.add(failed.again(0));
        pausedUntil = Math.max(pausedUntil, now - createdAt + delay);
        engine.inboxes.setAlarm(now + delay);
      } else {
        again.add(failed.again(now - createdAt + delay));
        engine.inboxes.setAlarm(now + delay);
      }
    }
  }

  private static boolean isGrouped(Delivery delivery) {
    return Envelope.hasHints(delivery.message, 0)
        && new MessageView()
                .wrap(delivery.message, 0, delivery.length)
                .property(PropertyNames.GROUP_ID)
            != null;
  }

  @Override
  public BooleanSupplier drain() {
    Feed open = feed;
    if (open == null) {
      return () -> true;
    }
    if (paths.isLinked()) {
      // Only the publisher knows what is on its way, and the node answers once it has handed over.
      paths.leave(true, "a subscriber polls with receiveNoWait or a short time-out");
    }
    long[] head = {Long.MAX_VALUE};
    engine.call(new Request.Drain(id), reply -> head[0] = open.confirmedHead());
    return () -> feed != open || refusedLetters > 0 || isPaused() || open.position() >= head[0];
  }

  @Override
  long stop() {
    again.clear();
    next = null;
    nextBytes = 0;
    paths.leave(false, "a subscriber has closed");
    closeFeed();
    return 0;
  }

  @Override
  void onLinkLost() {
    paths.leave(true, "");
    closeFeed();
    super.onLinkLost();
  }

  private void closeFeed() {
    if (access != null) {
      access.end();
      access = null;
    }
    if (feed != null) {
      position = feed.position();
      feed.close();
      feed = null;
    }
    if (memory != null) {
      memory.close();
      memory = null;
    }
    freeMemory();
  }
}
