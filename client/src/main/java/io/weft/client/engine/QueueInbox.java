package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.core.codec.Decoder;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the messages that the node has pushed to a consumer of a queue or of a named
 * subscription, and sends back its acknowledgements and credit.
 *
 * <p>Memory is reserved for each message as its first frame arrives. If there is none, the
 * message's bytes are discarded, so that the link does not stall. When that message reaches the
 * head of the buffer it is returned to the node, and requested again once the memory is reserved.
 */
final class QueueInbox extends Inbox {
  /** A message that has waited here for so many ticks goes back to the node. */
  private static final int STALE_TICKS = 3;

  /** A stream of small messages changes the reservation in steps of this many bytes. */
  private static final int STEP = 64 * 1024;

  /** After so many allocations in a row have failed, shorter messages go first for a while. */
  private static final int TRIES = 10;

  private static final int PASSING_OVER_TICKS = 120;

  private static final String POLLS = "a consumer polls with receiveNoWait or a short time-out";

  private final DeliveryQueue buffer = new DeliveryQueue();
  private final RecentAcks recentAcks = new RecentAcks();
  private final IntFunction<Request> request;
  private final PrefetchWindow window;
  private final boolean browsing;

  /** The longest message that this JVM's heap can receive. */
  private final int largest;

  private Reply.Opened node;

  private int epoch;
  private long handed;
  private long ticks;
  private long acknowledged;
  private int credit;
  private boolean owing;

  /** The bytes of the buffer's messages, less those that were refused. */
  private long buffered;

  /** The buffer has a refused message. All that follow it are refused, to keep the order. */
  private boolean refusing;

  /** The length of the message for which memory must be reserved before it is requested, or 0. */
  private int wanted;

  private boolean askedWithMemory;

  /** It waited for memory and then got no message, so it may borrow for the next that comes. */
  private boolean hasUnusedTurn;

  private int asks;
  private long refusals;
  private int lastLength;
  private long peekedAt;
  private long inXaUntil;
  private int failedAllocations;
  private long pausedUntil;
  private long passingOverUntil = -1;

  /** {@code largestWindow} is the most bytes that it may fetch ahead. */
  QueueInbox(
      Engine engine,
      Address address,
      ConsumeMode consumeMode,
      long largestWindow,
      IntFunction<Request> request)
      throws ClientException {
    super(engine, address);
    this.request = request;
    node = engine.parameters();
    window = new PrefetchWindow(engine.nanoClock, largestWindow, engine.memory.receiving);
    browsing = consumeMode == ConsumeMode.BROWSE;
    largest = (int) Math.min(Integer.MAX_VALUE, engine.memory.largest());
  }

  @Override
  Request request() {
    recentAcks.onLink(node, engine.parameters());
    node = engine.parameters();
    return request.apply(id);
  }

  @Override
  void checkNode() throws ClientException {
    super.checkNode();
    if (engine.redelivery != null && !browsing) {
      engine.requireIdioms("a connection's redeliveryPolicy");
    }
  }

  @Override
  void onAttached(Reply reply) {}

  @Override
  void onLinkLost() {
    stop();
    epoch = 0;
    handed = 0;
    acknowledged = 0;
    credit = 0;
    owing = false;
    recentAcks.onLinkLost();
    if (browsing) {
      failure = new Failure(null, "The link to the node was lost while browsing", null);
    }
    super.onLinkLost();
  }

  @Override
  @Nullable Runnable checkpoint() {
    return recentAcks.checkpoint();
  }

  void onDeliver(int sentIn, long number, long messageId, int count, Decoder frame) {
    if (sentIn == epoch && !closed) {
      int start = frame.position();
      Envelope.check(frame.array(), start, frame.remaining());
      int length = frame.remaining();
      byte[] message = admit(length) ? allocate(frame.array(), start, length) : null;
      if (message == null) {
        addEmpty(length, number, messageId, count).state = Delivery.State.REFUSED;
      } else {
        buffer.add(new Delivery(message, number, messageId, count, ticks));
      }
      notifyWatcher();
    }
  }

  /** Reserves the memory for a message that has been announced, and tells whether there was any. */
  private boolean admit(int length) {
    long bytes = footprint(length);
    if (askedWithMemory) {
      askedWithMemory = false;
      refusing |= !reservation.redeem();
    }
    refusing = refusing || length > largest || !reserve(withListeners + buffered + bytes);
    buffered += refusing ? 0 : bytes;
    if (wanted > 0) {
      stopWanting();
    }
    return !refusing;
  }

  /**
   * Adds a placeholder for a delivery whose bytes are not here, so that later deliveries wait
   * behind it.
   */
  private Delivery addEmpty(int length, long number, long messageId, int count) {
    Delivery delivery = new Delivery(Delivery.NOTHING, number, messageId, count, ticks);
    delivery.length = length;
    buffer.add(delivery);
    return delivery;
  }

  private boolean reserve(long bytes) {
    if (reservation.covers(bytes) || reservation.tryHold(bytes + Math.min(STEP, buffered))) {
      return true;
    }
    if (hasUnusedTurn && reservation.borrow(bytes)) {
      hasUnusedTurn = false;
      return true;
    }
    if (browsing) {
      // The node's cursor has passed the message, so a browser cannot ask for it again.
      reservation.hold(bytes);
    }
    return browsing;
  }

  /**
   * Allocates an admitted message's array, starting with these bytes. Returns null if the
   * application has filled the heap.
   */
  private byte @Nullable [] allocate(byte[] source, int start, int length) {
    try {
      byte[] message = Arrays.copyOfRange(source, start, start + length);
      failedAllocations = 0;
      return message;
    } catch (OutOfMemoryError e) {
      refusing = true;
      buffered -= footprint(length);
      failedAllocations++;
      pausedUntil = ticks + 2;
      freeMemory();
      notifyWatcher();
      return null;
    }
  }

  /** Returns the target for the message's fragments. */
  LargeDeliveries.Target onLargeDeliver(
      int sentIn, long number, long messageId, int count, int length) {
    if (sentIn != epoch || closed) {
      return (fragment, offset) -> {};
    }
    Delivery delivery = addEmpty(length, number, messageId, count);
    delivery.state = admit(length) ? Delivery.State.ARRIVING : Delivery.State.REFUSED;
    notifyWatcher();
    return (fragment, offset) -> fill(delivery, fragment, offset);
  }

  private void fill(Delivery delivery, Decoder fragment, int offset) {
    if (!delivery.isArriving()) {
      return;
    }
    if (offset == 0) {
      byte[] message = allocate(Delivery.NOTHING, 0, delivery.length);
      if (message == null) {
        delivery.state = Delivery.State.REFUSED;
        return;
      }
      delivery.message = message;
    }
    System.arraycopy(
        fragment.array(), fragment.position(), delivery.message, offset, fragment.remaining());
    if (offset + fragment.remaining() == delivery.length) {
      Envelope.check(delivery.message, 0, delivery.length);
      delivery.state = Delivery.State.WHOLE;
      delivery.time = ticks;
      notifyWatcher();
    }
  }

  private boolean isNextArriving() {
    Delivery next = buffer.peek();
    return next != null && next.isArriving();
  }

  @Override
  @Nullable String whyUnfitForPaths() {
    if (ticks < inXaUntil) {
      return "a consumer takes part in XA transactions";
    }
    return window.isFetchingAhead() ? null : "a consumer is idle or slow, or may not fetch ahead";
  }

  @Override
  long firstPathCredit() {
    return window.isFetchingAhead() ? window.size() : 0;
  }

  @Override
  void onXa() {
    inXaUntil = ticks + STALE_TICKS;
  }

  @Override
  void addReceipts(DeliveryRange range, List<PathReceipt> into) {
    InboundPaths open = paths.open();
    // A receipt covers all that came before, so no other range may be unsettled.
    if (open != null && unsettled == 1) {
      open.addReceipts(id, range.last, into);
    } else {
      makeKnownToNode(range.last);
    }
  }

  @Override
  void onCommitted(DeliveryRange range) {
    InboundPaths open = paths.open();
    if (open != null) {
      open.onCommitted(range.last);
    }
  }

  @Override
  void makeKnownToNode(long number) {
    if (paths.brought(number)) {
      paths.leave(true, "a consumer settled a message in a way that needs the node");
    }
  }

  private void settle(long first, long last, DeliveryOutcome outcome) {
    makeKnownToNode(last);
    engine.tell(new Request.Settle(id, first, last, outcome));
  }

  /** The head of the buffer. If that is empty, the next message on a direct path is put there. */
  private @Nullable Delivery head() {
    InboundPaths open = paths.open();
    if (open != null && buffer.isEmpty()) {
      pull(open);
    }
    return buffer.peek();
  }

  private void pull(InboundPaths open) {
    int length = open.next(window.isFetchingAhead() ? window.size() : 0);
    if (length < 0) {
      paths.leave(true, PathMembership.DAMAGED);
    } else if (length > 0) {
      byte[] message = admit(length) ? allocate(Delivery.NOTHING, 0, length) : null;
      if (message == null) {
        addEmpty(length, open.number(), open.id(), 1).state = Delivery.State.REFUSED;
      } else if (open.copy(message)) {
        Delivery delivery = new Delivery(message, open.number(), open.id(), 1, ticks);
        delivery.isDirect = true;
        buffer.add(delivery);
      } else {
        buffered -= footprint(length);
        freeMemory();
        open.reject();
        paths.leave(true, PathMembership.DAMAGED);
      }
    }
  }

  @Override
  public @Nullable Delivery peek() {
    peekedAt = ticks;
    Delivery next = head();
    for (; next != null; next = head()) {
      if (next.isArriving()) {
        return null;
      }
      if (next.state == Delivery.State.REFUSED) {
        onRefused(next);
        continue;
      }
      boolean known = recentAcks.recognizes(next);
      if (!known && !hasExpired(next.message, 0)) {
        break;
      }
      remove(next);
      settle(
          next.number, next.number, known ? DeliveryOutcome.ACKNOWLEDGED : DeliveryOutcome.EXPIRED);
      if (known) {
        recentAcks.add(next.id);
      }
    }
    if (next == null && attached && !closed) {
      askForMore();
    }
    return next;
  }

  private void onRefused(Delivery refused) {
    boolean tooLarge = refused.length > largest;
    if (browsing) {
      failure = new Failure(ErrorCode.LIMIT, "Cannot browse " + whyTooLarge(refused.length), null);
      stop();
      return;
    }
    giveBack();
    if (tooLarge || failedAllocations >= TRIES) {
      Engine.warnOnce("A consumer leaves in its queue " + whyTooLarge(refused.length));
      engine.tell(new Request.LimitSize(id, tooLarge ? largest : refused.length - 1));
      passingOverUntil = tooLarge ? passingOverUntil : ticks + PASSING_OVER_TICKS;
      failedAllocations = 0;
    } else {
      wanted = refused.length;
    }
    refusals++;
  }

  private void askForMore() {
    InboundPaths open = paths.open();
    if (open != null) {
      grant(window.onEmpty());
      open.giveCredit(window.size());
      return;
    }
    if (lastLength > Reservation.UNCOUNTED
        && engine.memory.receiving.isContendedFor(withListeners + footprint(lastLength))) {
      // The next message is likely to be refused for lack of memory, and would then cross the link
      // twice. So reserve before requesting it.
      wanted = browsing || window.hasCredit() ? wanted : Math.max(wanted, lastLength);
    }
    lastLength = 0;
    if (wanted == 0) {
      grant(window.onEmpty());
    } else if (!askedWithMemory && ticks >= pausedUntil && awaitMemory(footprint(wanted))) {
      askedWithMemory = true;
      hasUnusedTurn = false;
      reservation.promise(footprint(wanted));
      grant(window.onEmpty());
      int askedIn = ++asks;
      engine.call(
          new Request.Drain(id),
          reply -> {
            if (askedWithMemory && asks == askedIn) {
              // Another consumer got the message. Release the memory, since an idle consumer holds
              // none.
              stopWanting();
              hasUnusedTurn = true;
            }
          });
    }
  }

  private void stopWanting() {
    if (askedWithMemory) {
      reservation.redeem();
    }
    wanted = 0;
    askedWithMemory = false;
    reservation.hold(withListeners + buffered);
  }

  @Override
  void freeMemory() {
    long needed = withListeners + buffered;
    if (wanted == 0 && reservation.surplus(needed) > (buffered == 0 ? 0 : 2 * STEP)) {
      reservation.hold(needed);
    }
  }

  @Override
  void remove(Delivery delivery) {
    buffer.remove();
    handed = delivery.number;
    buffered -= footprint(delivery.length);
    lastLength = delivery.length;
    freeMemory();
    if (delivery.isDirect) {
      window.onUsed(FrameKind.cost(delivery.length));
    } else {
      grant(window.onHanded(FrameKind.cost(delivery.length)));
    }
  }

  /**
   * Whether the node must be told before the application sees a delivery. A first delivery needs
   * that only if it is also the last attempt, since a lost link raises its count in any case, to
   * flag the message as redelivered.
   */
  private boolean needsAnnouncing(Delivery delivery) {
    return delivery.count > 1 || redelivery().isSpent(1);
  }

  @Override
  public boolean announce(Delivery delivery) {
    if (needsAnnouncing(delivery) && !browsing && !delivery.announced) {
      delivery.announced = true;
      makeKnownToNode(delivery.number);
      engine.tell(new Request.Seen(id, delivery.number));
    }
    return delivery.announced;
  }

  private void grant(int more) {
    if (more > 0) {
      credit += more;
      owe();
      engine.inboxes.writeAcks();
    }
  }

  private void owe() {
    if (!owing) {
      owing = true;
      engine.inboxes.owe(this);
    }
  }

  void writeAck() {
    AckFrame.write(engine.writer, id, acknowledged, credit);
    credit = 0;
    owing = false;
  }

  @Override
  void acknowledge(DeliveryRange range) {
    if (range.isStale()) {
      for (int i = 0; i < range.count(); i++) {
        if (RecentAcks.meansTheSame(range.id(i), range.node, node)) {
          recentAcks.expect(range.id(i));
        }
      }
      return;
    }
    for (int i = 0; i < range.count() && !browsing; i++) {
      recentAcks.add(range.id(i));
    }
    if (unsettled == 1) {
      acknowledgeUpTo(range.last);
    } else {
      settle(range.first, range.last, DeliveryOutcome.ACKNOWLEDGED);
    }
  }

  /** A direct path refuses only once the node has given this consumer up, which is a lost link. */
  private void acknowledgeUpTo(long number) {
    if (!paths.brought(acknowledged)) {
      owe();
    }
    acknowledged = Math.max(acknowledged, number);
    InboundPaths open = paths.open();
    if (open != null) {
      open.acknowledge(number);
    }
  }

  @Override
  boolean commitDirect(DeliveryRange range) {
    InboundPaths open = paths.open();
    return open != null
        && unsettled == 1
        && open.brought(range.first)
        && open.isOneStep(range.last)
        && open.acknowledge(range.last);
  }

  @Override
  public @Nullable Delivery takeAndAcknowledge() {
    Delivery next = unsettled > 0 || head() == null ? null : peek();
    if (next == null || next.isPersistent() || needsAnnouncing(next)) {
      return null;
    }
    engine.counts.add(ConnectionCounters.Count.RECEIVED, 1);
    recentAcks.add(next.id);
    acknowledgeUpTo(next.number);
    onReturning(next);
    remove(next);
    return next;
  }

  /** Returns the prefetched messages along with the range, so that redelivery keeps the order. */
  @Override
  void redeliver(DeliveryRange range, DeliveryOutcome outcome) {
    giveBack();
    settle(range.first, range.last, outcome);
  }

  @Override
  public BooleanSupplier drain() {
    if (!attached) {
      return () -> true;
    }
    paths.leave(true, POLLS);
    return new BooleanSupplier() {
      private long asked = handed + refusals;
      private PendingCall call = engine.call(new Request.Drain(id));

      /**
       * Asks again if the answer only meant that the credit went on expired or refused messages.
       */
      @Override
      public boolean getAsBoolean() {
        if (call.isDone() && asked != handed + refusals && attached && !closed) {
          asked = handed + refusals;
          paths.leave(true, POLLS);
          call = engine.call(new Request.Drain(id));
        }
        return call.isDone() && !isNextArriving() && wanted == 0;
      }
    };
  }

  /**
   * Returns prefetched messages, unless a large message is still arriving: short receives on a slow
   * link would otherwise never get it.
   */
  @Override
  public void returnPrefetched() {
    if (!isNextArriving()) {
      giveBack();
    }
  }

  private void giveBack() {
    if (attached
        && !closed
        && !browsing
        && (window.hasCredit() || !buffer.isEmpty() || paths.isJoined())) {
      engine.tell(new Request.GiveBack(id, stop()));
    }
  }

  @Override
  long stop() {
    paths.leave(false, "a consumer has stopped receiving, or has given messages back");
    for (Delivery dropped = buffer.peek(); dropped != null; dropped = buffer.peek()) {
      buffer.remove();
      if (dropped.isArriving()) {
        dropped.state = Delivery.State.REFUSED;
        dropped.message = Delivery.NOTHING;
      }
    }
    refusing = false;
    buffered = 0;
    stopWanting();
    window.reset();
    epoch++;
    notifyWatcher();
    return handed;
  }

  @Override
  void tick() {
    ticks++;
    window.tick();
    Delivery oldest = buffer.peek();
    if (oldest != null && !pinned && ticks - oldest.time >= STALE_TICKS) {
      returnPrefetched();
    }
    InboundPaths open = paths.open();
    if (open != null && open.tick() > STALE_TICKS && !pinned) {
      returnPrefetched();
    }
    paths.tick();
    if (wanted > 0 && ticks - peekedAt >= STALE_TICKS) {
      stopWanting();
    }
    if (wanted > 0) {
      // A listener's thread peeks only when notified, and must peek to keep its place in the queue
      // for memory.
      notifyWatcher();
    }
    if (ticks == passingOverUntil && attached && !closed) {
      engine.tell(new Request.LimitSize(id, largest));
    }
  }
}
