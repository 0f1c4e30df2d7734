package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages that have arrived for one consumer. It reopens the consumer on each new link.
 * After it is closed, its id stays in use at the node until its delivery ranges have been settled.
 */
public abstract sealed class Inbox permits QueueInbox, FeedInbox {
  final Engine engine;
  final int id;
  final PathMembership paths;

  /** The destination, as the application named it. */
  final Address address;

  @Nullable Failure failure;

  /** How many delivery ranges of the current link the node is waiting to have settled. */
  int unsettled;

  int linksLost;

  /** Whether the consumer is open at the node on the current link. */
  boolean attached;

  boolean closed;
  boolean pinned;

  /** The memory reserved for buffered messages, and for those that listeners are processing. */
  final Reservation reservation;

  /** The bytes of the messages that listeners have now. */
  long withListeners;

  /** Whether it was opened because another partition no longer had the consumer's destination. */
  boolean replacesAnother;

  @Nullable Displacement onDisplaced;
  private @Nullable DeliveryRange latestRange;
  private boolean isRetrying;
  private boolean listening;
  private boolean hasReturnedLarge;
  private final PendingCall opening = new PendingCall();
  private final PendingCall closing = new PendingCall();
  private boolean attaching;

  /** The policy of the destination, if the node has said that it has one of its own. */
  private @Nullable RedeliveryPolicy destinationPolicy;

  private @Nullable Runnable watcher;

  /** Is told that the partition has refused the inbox, as it does not have the destination. */
  interface Displacement {
    /** {@code wasAttached} is false if the last attempt to open it was its first, or a retry. */
    void run(boolean wasAttached);
  }

  Inbox(Engine engine, Address address) throws ClientException {
    this.engine = engine;
    this.address = address;
    paths = new PathMembership(this, engine);
    reservation = new Reservation(engine.memory.receiving, () -> engine.wake(this));
    id =
        Engine.freeId(
            engine.inboxes.table,
            engine.parameters().limits().consumers(),
            "consumers (maxConsumers)");
  }

  /** The call that completes once the node has accepted or refused this consumer. */
  public PendingCall opening() {
    return opening;
  }

  void onLink() {
    if (failure != null || !engine.isUp()) {
      return;
    }
    try {
      checkNode();
    } catch (ClientException unsupported) {
      onAnswer(new Reply.Failed(ErrorCode.UNSUPPORTED, Printable.reason(unsupported)));
      return;
    }
    destinationPolicy = null;
    attaching = true;
    engine.call(
        request(),
        reply -> {
          attaching = false;
          if (!PendingCall.LOST.equals(reply)) {
            onAnswer(reply);
          }
        });
  }

  /** Throws if the node is too old for this consumer. */
  void checkNode() throws ClientException {
    engine.checkName(address);
  }

  void onPolicy(RedeliveryPolicy policy) {
    destinationPolicy = policy;
  }

  /** The policy for this consumer's failed deliveries. */
  final RedeliveryPolicy redelivery() {
    if (engine.redelivery != null) {
      return engine.redelivery;
    }
    return destinationPolicy == null ? engine.parameters().redelivery() : destinationPolicy;
  }

  private void onAnswer(Reply reply) {
    boolean wasAttached = opening.isDone() && !isRetrying;
    isRetrying = false;
    if (reply instanceof Reply.Failed failed) {
      failure = Failure.of(failed);
      closed |= !opening.isDone();
    } else {
      attached = true;
      onAttached(reply);
    }
    opening.answer(reply);
    notifyWatcher();
    if (closed) {
      detach();
    }
    if (isDisplaced() && onDisplaced != null) {
      onDisplaced.run(wasAttached);
    }
  }

  /** Whether its partition has said that the destination is elsewhere. */
  final boolean isDisplaced() {
    return failure != null && failure.code() == ErrorCode.ELSEWHERE;
  }

  /** Asks again for a displaced inbox, whose destination is said to be in this partition. */
  void reopen() {
    failure = null;
    isRetrying = true;
    onLink();
  }

  void onLinkLost() {
    linksLost++;
    unsettled = 0;
    attached = false;
    if (closed) {
      finish();
    }
  }

  /** The next message, without taking it; or null, having asked the node for one. */
  public abstract @Nullable Delivery peek();

  /**
   * Hands over what {@link #peek} returned.
   *
   * @param latest this inbox's latest delivery range, which is extended if it is still open
   */
  public DeliveryRange take(Delivery delivery, @Nullable DeliveryRange latest) {
    engine.counts.add(ConnectionCounters.Count.RECEIVED, 1);
    announce(delivery);
    remove(delivery);
    DeliveryRange range = latest;
    if (range == null || range.isSettled() || range.isStale()) {
      range = new DeliveryRange(this, delivery.number, this instanceof FeedInbox);
      unsettled += range.isLocal() ? 0 : 1;
    }
    range.add(delivery);
    if (range != latestRange) {
      latestRange = range;
    }
    return range;
  }

  /** The range of the last message that was taken, or null after {@link #endRange}. */
  public @Nullable DeliveryRange latestRange() {
    return latestRange;
  }

  void endRange() {
    latestRange = null;
  }

  /**
   * Hands over the next message to a {@code receive} and acknowledges it at once; null if none is
   * here, or if it must go through {@link #peek} and {@link #take}.
   */
  public abstract @Nullable Delivery takeAndAcknowledge();

  /**
   * Tells the node that the application is about to see a message, if a loss of the link should
   * then count as a failed delivery. If this is true, flush before the application does see it.
   */
  public boolean announce(Delivery delivery) {
    return false;
  }

  /** Asks the node what is waiting. The result turns true once {@link #peek} has seen all of it. */
  public abstract BooleanSupplier drain();

  /**
   * Sets whether this inbox feeds listeners, in which case no application thread blocks in a call
   * while it waits for memory.
   */
  public void setListening(boolean value) {
    listening = value;
  }

  /** See {@link ClientMemory#footprint}. */
  final long footprint(int length) {
    return engine.memory.footprint(length);
  }

  boolean awaitMemory(long bytes) {
    return reservation.await(withListeners + bytes, !listening);
  }

  /**
   * Keeps a message charged to the memory account until {@link #release}. Call before {@link
   * #take}.
   */
  public void retain(Delivery delivery) {
    withListeners += footprint(delivery.length);
    if (!reservation.covers(withListeners)) {
      reservation.hold(withListeners);
    }
  }

  public void release(Delivery delivery) {
    withListeners -= footprint(delivery.length);
    // The listener is also done with anything that it has received by itself, such as a reply.
    engine.memory.returned.releaseOwn();
    // A connection consumer waits for its next message while a listener still has this one.
    reservation.shrinkInLine(footprint(delivery.length));
    freeMemory();
  }

  /**
   * Called before a {@code receive}. Stops charging for two messages that the application must be
   * done with: the message that this thread got last, and the one that this consumer returned last,
   * to whichever thread.
   */
  public void beginReceive() {
    engine.memory.returned.releaseOwn();
    if (hasReturnedLarge) {
      hasReturnedLarge = false;
      engine.memory.returned.releaseOf(this);
    }
  }

  /**
   * Charges a large message to the memory account, as the calling thread's {@code receive} is about
   * to return it.
   */
  public void onReturning(Delivery delivery) {
    if (engine.memory.returned.counts(delivery.length)) {
      hasReturnedLarge = true;
      engine.memory.returned.add(this, footprint(delivery.length), engine.nanoClock.getAsLong());
    }
  }

  /** Releases the memory that this inbox has reserved and no longer needs. */
  abstract void freeMemory();

  String whyTooLarge(long length) {
    return "a message of %s, because this JVM's heap of %s has no room for it. Raise -Xmx"
        .formatted(Printable.size(length), Printable.size(engine.memory.heap()));
  }

  /**
   * Returns prefetched messages and credit to the node, so that other consumers get the messages
   * while the application is not receiving.
   */
  public void returnPrefetched() {}

  /**
   * Pins the next message while the application inspects it, so that it is not returned to the node
   * as stale.
   */
  public void pin(boolean value) {
    pinned = value;
  }

  void onFailed(Failure why) {
    failure = why;
    notifyWatcher();
  }

  /** Sets the callback that {@link #notifyWatcher} runs. */
  public void watch(Runnable callback) {
    watcher = callback;
  }

  /**
   * Tells the watcher, if there is one, that {@link #peek} or {@link #failure} is worth calling
   * again.
   */
  public void notifyWatcher() {
    if (watcher != null) {
      watcher.run();
    }
  }

  /**
   * True if this inbox notifies its watcher of new messages, so it need not be polled. A plain
   * subscriber's does not, since a topic's ring fills without any frame arriving.
   */
  public boolean notifiesWatcher() {
    return this instanceof QueueInbox;
  }

  /** Why no more messages will come, or null. */
  public @Nullable Failure failure() {
    return failure;
  }

  /**
   * Ends deliveries. Once the returned call is done, other consumers can have what this one had
   * prefetched.
   */
  public PendingCall close() {
    engine.memory.returned.releaseOf(this);
    if (!closed) {
      closed = true;
      if (!attaching) {
        detach();
      }
    }
    return closing;
  }

  private void detach() {
    long handed = stop();
    if (!attached) {
      finish();
      return;
    }
    engine.call(
        new Request.Detach(id, handed),
        reply -> {
          closing.answer(Reply.DONE);
          releaseIfDone();
        });
  }

  void onSettled() {
    unsettled--;
    releaseIfDone();
  }

  private void releaseIfDone() {
    if (attached && closing.isDone() && unsettled == 0) {
      attached = false;
      engine.tell(new Request.Release(id));
      finish();
    }
  }

  private void finish() {
    closing.answer(Reply.DONE);
    if (engine.inboxes.table.find(id) == this) {
      engine.inboxes.table.remove(id);
    }
  }

  boolean hasExpired(byte[] message, int offset) {
    long expiration = Envelope.expiration(message, offset);
    return expiration != 0 && expiration <= engine.wallClock.millis();
  }

  /** The request that opens this consumer on the current link. */
  abstract Request request();

  abstract void onAttached(Reply reply);

  abstract void remove(Delivery delivery);

  abstract void acknowledge(DeliveryRange range);

  /** The credit to give on direct paths as they open, when the application may be busy. */
  long firstPathCredit() {
    return Integer.MAX_VALUE;
  }

  /** Linked paths have opened, the first of which has this offer. */
  void onLinkedPathsOpen(PathOffer offer, Reply.ConsumerPathsOpen start) {}

  /** Why direct paths do not suit this consumer for now, or null. */
  @Nullable String whyUnfitForPaths() {
    return null;
  }

  /** Call it before a request names the deliveries up to this one, which may have come direct. */
  void makeKnownToNode(long number) {}

  /** See {@link DeliveryRange#onXa}. */
  void onXa() {}

  /** Lets a commit cover a range that may have come by direct paths. */
  void addReceipts(DeliveryRange range, List<PathReceipt> into) {}

  void onCommitted(DeliveryRange range) {}

  /** See {@link DeliveryRange#commitDirect}. */
  boolean commitDirect(DeliveryRange range) {
    return false;
  }

  abstract void redeliver(DeliveryRange range, DeliveryOutcome outcome);

  /** Drops what has not been handed over, and returns the number of the last that was. */
  abstract long stop();

  void tick() {}

  /** What to run once the node has synced all that it has been told so far, if anything. */
  @Nullable Runnable checkpoint() {
    return null;
  }
}
