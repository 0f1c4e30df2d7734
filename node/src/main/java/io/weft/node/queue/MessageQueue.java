package io.weft.node.queue;

import io.weft.core.message.Envelope;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.settings.Printable;
import io.weft.node.memory.IndexShare;
import io.weft.node.policy.Policies;
import io.weft.node.policy.Policy;
import io.weft.node.store.Delays;
import io.weft.node.store.Entry;
import io.weft.node.store.MessageOutline;
import io.weft.node.turn.ConsumerPace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages of a queue, or of a durable or shared subscription. For the node's thread. */
public final class MessageQueue {
  static final int PRIORITIES = 10;

  /** The heap that the journal's index takes for each hold. */
  private static final int HOLD_BYTES = 9;

  /** About the heap that one more message takes in a queue, without its bytes. */
  public static final int PLACE_BYTES = 32;

  /** The backlog in bytes above which producers are held back for a quick consumer. */
  private static final long AHEAD = 2 << 20;

  /** The most messages that one arrival, and one sweep, drop for a quota that has been lowered. */
  private static final int DROPS_AT_ARRIVAL = 256;

  private static final int DROPS_AT_SWEEP = 65_536;

  /** So many messages may wait for a moment while consumers keep up. */
  private static final int FEW = 16;

  final QueueContext context;
  final Dispatcher dispatcher;
  final PageReader pageReader;
  private final QueueRecords records;
  private final Origin origin;
  private final QueueLoad load;

  /**
   * Whether this is the queue of repeating messages. Each "expires" at its timestamp, but only in
   * {@link #expireDue}, so that it can be browsed however late it is.
   */
  public final boolean isSchedule;

  /** When an operator's scan last did a slice. */
  long scannedAt = Long.MIN_VALUE;

  private final MessageHeap heap;
  private final ConsumerPace pace;
  private final IndexShare share;
  private final DeliveryTimers timers;
  private @Nullable DeadLetterMoves expired;
  private @Nullable DeadLetterMoves undeliverable;

  /** The priority levels that have been used, highest priority first. */
  private final List<PriorityLevel> levels = new ArrayList<>();

  private final @Nullable PriorityLevel[] byPriority = new PriorityLevel[PRIORITIES];
  private Policy policy;

  /** What an option in the queue's name has asked for, which the policy cannot take back. */
  private String ownLastValueKey = "";

  private boolean isOwnExclusive;

  private @Nullable LastValues lastValues;
  private boolean hasDropped;

  /** The id of the message that arrived last. */
  private long newest;

  private long readyCount;
  private long added;

  /** The heap taken by messages that are not on disk. */
  private long bytes;

  /** The length of the messages that are in the spill file. */
  private long pagedBytes;

  private boolean isKnownToPaging;

  private long unwanted;
  int holders;

  private boolean deleted;
  @Nullable Bypass bypass;

  /** How many messages went by bypasses that have ended. */
  private long bypassed;

  /** What recovery knows of a message beyond its bytes. */
  public interface History {
    /** No message with a higher id has failures or a claimant. */
    long lastMentioned();

    /** The id of the entry that counts its failures, or 0. */
    long failuresEntry(long message);

    /** Asked once, for a message that has such an entry. */
    int takeFailures(long message);

    /**
     * The callback by which a prepared transaction claims the message, or null if none consumed it.
     */
    @Nullable Consumer<ClaimedDelivery> claimant(long message);
  }

  /**
   * Makes an empty queue.
   *
   * @param definition how the journal names it; null if it ends with the node
   */
  public MessageQueue(
      QueueContext context, Origin origin, Policy policy, @Nullable Entry definition) {
    this.context = context;
    this.origin = origin;
    isSchedule = origin.address().equals(Policies.SCHEDULED);
    this.policy = policy;
    load = new QueueLoad(policy.quota());
    heap = context.heap();
    pace = new ConsumerPace(context.scheduler());
    share = new IndexShare(heap.account());
    timers = new DeliveryTimers(context.scheduler(), context.store(), share, this::restore);
    dispatcher = new Dispatcher(this);
    pageReader = new PageReader(context, dispatcher.wake);
    records = new QueueRecords(context.store(), heap.account(), definition, dispatcher.wake);
    indexLastValues();
  }

  public Origin origin() {
    return origin;
  }

  public QueueLoad load() {
    return load;
  }

  public Policy policy() {
    return policy;
  }

  public void setPolicy(Policy newPolicy) {
    policy = newPolicy;
    load.setQuota(policy.quota());
    indexLastValues();
    dispatcher.onPolicy();
  }

  /** From now on, one consumer gets all messages. */
  public void makeExclusive() {
    isOwnExclusive = true;
    dispatcher.onPolicy();
  }

  /** Whether an option in its name, and not only its policy, makes it exclusive. */
  public boolean isOwnExclusive() {
    return isOwnExclusive;
  }

  public boolean isExclusive() {
    return isOwnExclusive || policy.exclusive();
  }

  public QueueRecords records() {
    return records;
  }

  /** From now on, a message replaces a waiting one with the same value of this property. */
  public void keepLastValues(String property) {
    fence("it has become a last-value queue");
    ownLastValueKey = property;
    records.setLastValueKey(property);
    indexLastValues();
  }

  private void indexLastValues() {
    String key = ownLastValueKey.isEmpty() ? policy.lastValueKey() : ownLastValueKey;
    if (lastValues != null && !lastValues.property.equals(key)) {
      lastValues.discard();
      lastValues = null;
    }
    if (lastValues == null && !key.isEmpty()) {
      lastValues = new LastValues(key, share);
    }
  }

  /** The property that makes it a last-value queue, or an empty string. */
  public String lastValueKey() {
    return lastValues == null ? "" : lastValues.property;
  }

  public boolean isEmpty() {
    return load.messages() == 0;
  }

  public boolean isDeleted() {
    return deleted;
  }

  public long indexBytes() {
    return share.bytes();
  }

  long residentBytes() {
    return bytes;
  }

  /** Whether producers may add to the queue. */
  public boolean hasRoom() {
    return heap.hasRoom(bytes)
        && share.hasRoom(0)
        && pagedBytes <= context.paging().limit()
        && !load.makesSendersWait();
  }

  /** Whether producers wait, or a quota refuses them. */
  public boolean isFull() {
    return !hasRoom() || load.isAtQuota();
  }

  /** Whether statistics show it as full: it {@link #isFull}, or has its share of the disk. */
  public boolean holdsBackProducers() {
    return isFull() || load.isAtDiskShare();
  }

  /** Which limit keeps producers waiting, for an operator. */
  public String whyFull() {
    if (load.isAtQuota()) {
      return "it has reached " + load.quota();
    }
    if (pagedBytes > context.paging().limit()) {
      return "its non-persistent backlog on disk has reached spillLimit ("
          + Printable.size(context.paging().limit())
          + ")";
    }
    if (!share.hasRoom(0) || heap.account().free() <= 0) {
      return "the node's heap ("
          + Printable.size(heap.account().heap())
          + ") has no room to keep track of more messages";
    }
    return (heap.isUnderQueueLimit(bytes)
            ? "all waiting messages together have reached"
            : "its waiting messages have reached half of")
        + " memoryLimit ("
        + Printable.size(heap.limit())
        + ")";
  }

  /**
   * Whether the index has room for a message that is moved here from a queue whose index takes
   * {@code sourceIndex} bytes.
   */
  public boolean hasIndexRoom(long sourceIndex) {
    return share.hasRoom(sourceIndex);
  }

  /** Whether the queue is under its own limits for messages that the journal does not have. */
  public boolean isUnderOwnLimits() {
    return heap.isUnderQueueLimit(bytes) && pagedBytes <= context.paging().limit();
  }

  /** Whether paging will make room in the heap for more messages that are not journalled. */
  public boolean canPage() {
    return context.paging().isAvailable() && pagedBytes <= context.paging().limit();
  }

  /** Whether the heap has room now for more messages that are not journalled. */
  public boolean hasHeapRoom() {
    return heap.hasRoom(bytes) && isUnderOwnLimits();
  }

  /** Whether the queue has a backlog that is being consumed quickly. */
  public boolean isCatchingUp() {
    unwanted = Math.min(unwanted, bytes);
    return pace.isQuick() && bytes - unwanted > AHEAD;
  }

  /**
   * Notes that a consumer has been sent all that it can take, so producers need not be held back
   * for the backlog that is left.
   */
  void onCaughtUp() {
    unwanted = bytes;
  }

  /** Whether the queue has consumers, not counting browsers. */
  public boolean isConsumed() {
    return dispatcher.hasTakers();
  }

  /** The queue's statistics, in which a message counts until it is acknowledged. */
  public NodeSnapshot.Flow flow() {
    long now = context.scheduler().now();
    long oldest = now;
    for (PriorityLevel level : levels) {
      Chunk first = level.first();
      oldest = first == null ? oldest : Math.min(oldest, first.oldestArrival());
    }
    NodeSnapshot.Flow own =
        new NodeSnapshot.Flow(
            load.messages(),
            load.length(),
            now - oldest,
            dispatcher.countTakers(),
            added,
            added - load.messages());
    return bypass == null ? own : bypass.addTo(own);
  }

  public NodeSnapshot.Paths paths() {
    return bypass == null ? new NodeSnapshot.Paths(0, bypassed, "") : bypass.describe(bypassed);
  }

  public void setBypass(@Nullable Bypass value) {
    bypass = value;
  }

  /** Brings all messages back through the queue, before a change that a bypass cannot follow. */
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

  /** Why messages must pass through this queue, or null if a bypass could do all that it does. */
  public @Nullable String whyNoBypass() {
    if (!policy.direct()) {
      return "its policy has direct = false";
    } else if (policy.quota().hasLimit()) {
      return "it has a quota";
    } else if (lastValues != null) {
      return "it is a last-value queue";
    }
    return dispatcher.whyNoBypass();
  }

  /** Whether more is waiting than its consumers are about to take. */
  public boolean hasBacklog() {
    return !hasRoom() || (countReady() > FEW && !pace.isQuick());
  }

  /** Its consumers and browsers. */
  public List<QueueConsumer> consumers() {
    return dispatcher.consumers();
  }

  /** Counts the messages of a bypass that has ended, of which so many were acknowledged. */
  public void countBypassed(long all, long acknowledged) {
    bypassed += all;
    added += acknowledged;
  }

  /** Adds a message from a bypass that has ended, under an id from {@link #reserveIds}. */
  public TakenMessage takeOver(StoredMessage message, long id) {
    Chunk chunk = append(message, id);
    return new TakenMessage(chunk, chunk.filled - 1);
  }

  /** Returns the first of so many falling ids, which no other message will have. */
  public long reserveIds(int count) {
    return context.nextTransientIds(count);
  }

  /** Adds a message under a hold that has been synced, or under none if {@code hold} is 0. */
  public void add(StoredMessage message, long hold) {
    if (deleted) {
      records.remove(hold);
      return;
    }
    if (bypass != null) {
      bypass.beforeAdd();
    }
    Chunk chunk = append(message, hold > 0 ? hold : context.nextTransientIds(1));
    int index = chunk.filled - 1;
    if (lastValues != null) {
      replaceOlder(lastValues, message, Slot.of(chunk, index));
    }
    makeReadyAt(Delays.deliveryTime(message.bytes, 0), chunk, index);
    if (load.mustDropOldest() && !context.store().isReplaying()) {
      dropOldest(DROPS_AT_ARRIVAL);
    }
  }

  /**
   * Adds a recovered message, whose bytes stay on the disk. Returns false if this is a last-value
   * queue, which needs them to find the message's key.
   */
  public boolean addOutline(MessageOutline message, long hold) {
    if (lastValues != null) {
      return false;
    }
    Chunk chunk =
        place(hold, message.priority(), message.length(), message.group(), heap.senderOf(message));
    setTimes(chunk, message.timestamp(), message.expiration());
    makeReadyAt(message.deliveryTime(), chunk, chunk.filled - 1);
    return true;
  }

  private void makeReadyAt(long deliveryTime, Chunk chunk, int index) {
    // Even if it is due, a new leader may have recovered it before that; see DeliveryTimers.
    boolean needsLead =
        deliveryTime > 0 && context.store().isReplicated() && !context.store().isReplaying();
    if (needsLead || deliveryTime > context.scheduler().now()) {
      timers.add(deliveryTime, chunk, index);
    } else {
      markReady(chunk, index);
    }
  }

  /** Gives a message the last place of the chunk that is returned. It is not ready yet. */
  private Chunk append(StoredMessage message, long id) {
    Chunk chunk =
        place(
            id, Envelope.priority(message.bytes, 0), message.length, message.group, message.sender);
    setTimes(chunk, Envelope.timestamp(message.bytes, 0), Envelope.expiration(message.bytes, 0));
    if (id > 0) {
      context.cache().put(chunk, chunk.filled - 1, message);
    } else {
      chunk.setMessage(chunk.filled - 1, message.retain());
      bytes += message.footprint();
      if (!isKnownToPaging) {
        isKnownToPaging = true;
        context.paging().watch(this);
      }
    }
    return chunk;
  }

  private Chunk place(long id, int priority, int length, long group, long sender) {
    Chunk chunk = level(priority).append();
    int index = chunk.filled - 1;
    added++;
    load.add(1, length, id > 0);
    countStored(sender, length);
    chunk.setSender(index, sender);
    chunk.setGroup(index, group);
    chunk.lengths[index] = length;
    chunk.ids[index] = id;
    if (id > 0) {
      share.charge(HOLD_BYTES);
    }
    newest = id;
    return chunk;
  }

  private void countStored(long sender, int length) {
    heap.storedBytes().add(sender, length);
    if (isSchedule) {
      heap.scheduledBytes().add(sender, length);
    }
  }

  /**
   * Sets the times of a chunk's last place. The journal keeps no time of arrival, so a recovered
   * message goes by its sender's clock.
   */
  private void setTimes(Chunk chunk, long sent, long expiration) {
    long now = context.scheduler().now();
    boolean isRecovered = context.store().isReplaying() && sent > 0;
    chunk.setArrival(chunk.filled - 1, isRecovered ? Math.min(sent, now) : now);
    chunk.setExpiration(chunk.filled - 1, isSchedule ? sent : expiration);
  }

  /**
   * Drops waiting messages while the quota says so. The last one to arrive stays, even if consumers
   * hold all others.
   */
  private void dropOldest(int most) {
    for (int i = 0; i < most && load.mustDropOldest(); i++) {
      Slot oldest = null;
      for (PriorityLevel level : levels) {
        Slot first = level.firstWaiting();
        if (first != null
            && first.id() != newest
            && (oldest == null || first.arrival() <= oldest.arrival())) {
          oldest = first;
        }
      }
      if (oldest == null) {
        return;
      }
      remove(oldest.chunk(), oldest.index());
      hasDropped = true;
    }
  }

  /** Whether the quota has dropped a message since the last call. */
  public boolean takeHasDropped() {
    boolean has = hasDropped;
    hasDropped = false;
    return has;
  }

  private void replaceOlder(LastValues values, StoredMessage message, Slot slot) {
    Object key = heap.view(message).property(values.property);
    Slot older = key == null ? null : values.put(key.toString(), slot);
    // In recovery, an older one may belong to a prepared transaction; finishRecovery decides.
    if (older != null && older.chunk().isReady(older.index()) && !context.store().isReplaying()) {
      remove(older.chunk(), older.index());
    }
  }

  /** Applies what the journal said about the messages after it had added them. */
  public void finishRecovery(History history) {
    forEach(
        chunk -> hasHistory(chunk.ids[0], history) ? chunk.live : 0,
        (chunk, index) -> recover(chunk, index, chunk.ids[index], history));
    records.limitInherited(newest);
    records.withdrawExposure(isEmpty());
  }

  /** Whether recovery may have to change this message or a later one. */
  private boolean hasHistory(long id, History history) {
    return lastValues != null || id <= history.lastMentioned() || records.wasExposed(id);
  }

  private void recover(Chunk chunk, int index, long id, History history) {
    long entry = history.failuresEntry(id);
    if (entry != 0) {
      records.restoreFailures(id, entry);
      chunk.setFailures(index, history.takeFailures(id));
    } else if (chunk.isReady(index) && records.wasExposed(id)) {
      chunk.setFailures(index, 1);
    }
    Consumer<ClaimedDelivery> claimant = history.claimant(id);
    if (claimant != null && chunk.isReady(index)) {
      take(chunk, index);
      // The transaction's rollback will count this delivery, so do not count the exposure too.
      chunk.setFailures(index, entry == 0 ? 0 : chunk.failures(index));
      claimant.accept(new ClaimedDelivery(chunk, index, ConsumerOptions.NONE));
    } else if (chunk.isReady(index) && isReplaced(chunk, index)) {
      remove(chunk, index);
    }
  }

  private PriorityLevel level(int priority) {
    PriorityLevel level = byPriority[priority];
    if (level == null) {
      level = new PriorityLevel(this, priority, share);
      byPriority[priority] = level;
      levels.add(level);
      levels.sort(Comparator.comparingInt(each -> -each.priority));
    }
    return level;
  }

  List<PriorityLevel> levels() {
    return levels;
  }

  long countReady() {
    return readyCount;
  }

  public boolean hasReady() {
    return readyCount > 0;
  }

  /** Whether a transaction has taken over any of its messages. No consumer may be closing. */
  public boolean hasClaims() {
    return holders > consumers().size();
  }

  /** Counts a new consumer, browser or XA claim, any of which keeps the queue in use. */
  void addHolder() {
    holders++;
    context.deserted.remove(this);
  }

  void removeHolder() {
    if (--holders == 0 && records.isDurable()) {
      context.deserted.add(this);
    }
  }

  private void markReady(Chunk chunk, int index) {
    chunk.ready |= 1L << index;
    readyCount++;
    dispatcher.wake();
  }

  /** Marks a message as no longer ready, if it was. */
  void take(Chunk chunk, int index) {
    if (chunk.isReady(index)) {
      chunk.ready &= ~(1L << index);
      readyCount--;
    }
  }

  void remove(Chunk chunk, int index) {
    take(chunk, index);
    dispatcher.onRemoval(chunk, index);
    if (lastValues != null) {
      lastValues.forget(Slot.of(chunk, index));
    }
    if (chunk.ids[index] > 0) {
      records.remove(chunk.ids[index]);
      context.cache().drop(chunk, index);
      share.charge(-HOLD_BYTES);
    } else if ((chunk.paged & 1L << index) != 0) {
      context.cache().drop(chunk, index);
      context.paging().release(chunk, index);
      pagedBytes -= chunk.lengths[index];
    } else {
      pace.onConsumed(releaseBytes(chunk, index));
    }
    load.add(-1, chunk.lengths[index], chunk.ids[index] > 0);
    countStored(chunk.sender(index), -chunk.lengths[index]);
    chunk.level.remove(chunk, index);
  }

  /** Lets go of a message that is not on disk, and returns its footprint. */
  private int releaseBytes(Chunk chunk, int index) {
    StoredMessage message = Objects.requireNonNull(chunk.message(index));
    int footprint = message.footprint();
    chunk.setMessage(index, null);
    bytes -= footprint;
    heap.release(message);
    return footprint;
  }

  /** Frees a message's bytes from the heap, now that they are in the spill file. */
  void onPagedOut(Chunk chunk, int index) {
    releaseBytes(chunk, index);
    chunk.paged |= 1L << index;
    pagedBytes += chunk.lengths[index];
  }

  /**
   * Notes that paging has scanned all of the queue's messages, and must be told of the next one.
   */
  void onAllPaging() {
    isKnownToPaging = false;
  }

  private boolean isReplaced(Chunk chunk, int index) {
    return lastValues != null && lastValues.isReplaced(Slot.of(chunk, index));
  }

  /** Makes a message that was taken or held back ready again, in its old place. */
  void restore(Chunk chunk, int index) {
    if (deleted || isReplaced(chunk, index)) {
      remove(chunk, index);
    } else {
      markReady(chunk, index);
      chunk.level.revisit(chunk, index);
    }
  }

  /** Restores a message that an application may have seen, flagging it as redelivered. */
  void doubt(Chunk chunk, int index) {
    if (chunk.failures(index) == 0) {
      countFailure(chunk, index);
    }
    restore(chunk, index);
  }

  private int countFailure(Chunk chunk, int index) {
    int failures = chunk.failures(index) + 1;
    chunk.setFailures(index, failures);
    records.countFailures(chunk.ids[index], failures);
    return failures;
  }

  /**
   * The policy for one consumer's failed deliveries. A dead-letter queue has nowhere to put a
   * message, and so keeps it.
   */
  RedeliveryPolicy redeliveryFor(ConsumerOptions consumer) {
    RedeliveryPolicy redelivery =
        Objects.requireNonNullElse(consumer.redelivery(), policy.redelivery());
    return policy.deadLetters().keeps(origin.address()) ? redelivery.withoutLimit() : redelivery;
  }

  /** Counts a failed delivery, and restores the message now, later or never. */
  void fail(Chunk chunk, int index, ConsumerOptions consumer) {
    RedeliveryPolicy redelivery = redeliveryFor(consumer);
    int failures = countFailure(chunk, index);
    long delay = redelivery.delayAfter(failures);
    long due = context.scheduler().now() + delay;
    if (redelivery.isSpent(failures) && !deleted) {
      undeliverable =
          Objects.requireNonNullElseGet(
              undeliverable, () -> new DeadLetterMoves(this, DeadLetterMoves.Reason.UNDELIVERABLE));
      undeliverable.add(chunk, index);
    } else if (delay <= 0 || deleted) {
      restore(chunk, index);
    } else if (redelivery.ordered()
        || policy.redelivery().ordered()
        || consumer.exclusive()
        || isExclusive()) {
      dispatcher.pauseUntil(due, Slot.of(chunk, index));
      restore(chunk, index);
    } else if (chunk.group(index) != 0) {
      dispatcher.groups.pause(chunk.group(index), due, Slot.of(chunk, index));
      restore(chunk, index);
    } else {
      timers.add(due, chunk, index);
    }
  }

  boolean hasExpired(Chunk chunk, int index) {
    return chunk.expiration(index) <= context.scheduler().now() && !isSchedule;
  }

  void expire(Chunk chunk, int index) {
    take(chunk, index);
    expired =
        Objects.requireNonNullElseGet(
            expired, () -> new DeadLetterMoves(this, DeadLetterMoves.Reason.EXPIRED));
    expired.add(chunk, index);
  }

  /** Housekeeping, about once a second. */
  public void sweep() {
    levels.forEach(PriorityLevel::trim);
    if (!isSchedule) {
      expireDue(Integer.MAX_VALUE);
    }
    dropOldest(DROPS_AT_SWEEP);
  }

  /** No message expires before this time. */
  public long soonestExpiry() {
    long soonest = Long.MAX_VALUE;
    for (PriorityLevel level : levels) {
      for (Chunk chunk = level.first(); chunk != null; chunk = chunk.next) {
        soonest = Math.min(soonest, chunk.soonestExpiry);
      }
    }
    return soonest;
  }

  /** Whether an operator's purge or move is under way. */
  public boolean isBeingScanned() {
    long now = context.scheduler().now();
    return scannedAt <= now && scannedAt > now - 1000;
  }

  /** Expires up to so many messages that no consumer has come for. */
  public void expireDue(int most) {
    int[] left = {most};
    long now = context.scheduler().now();
    forEach(
        chunk -> {
          boolean due = chunk.soonestExpiry <= now && left[0] > 0;
          chunk.soonestExpiry = due ? Long.MAX_VALUE : chunk.soonestExpiry;
          return due ? chunk.live : 0;
        },
        (chunk, index) -> {
          if (chunk.isReady(index) && chunk.expiration(index) <= now && left[0] > 0) {
            left[0]--;
            expire(chunk, index);
          } else {
            chunk.soonestExpiry = Math.min(chunk.soonestExpiry, chunk.expiration(index));
          }
        });
  }

  /** Drops every message: those that wait now, and the others when they come back. */
  public void delete() {
    fence("it has been deleted");
    deleted = true;
    forEach(chunk -> chunk.ready | chunk.delayed, this::remove);
    records.delete();
    timers.cancel();
    dispatcher.groups.evict(Integer.MAX_VALUE);
    context.paging().unwatch(this);
    share.close();
  }

  /**
   * Visits the places that a mask picks in each chunk. The action may remove the one it is given.
   */
  private void forEach(java.util.function.ToLongFunction<Chunk> mask, InFlight.Action action) {
    for (PriorityLevel level : List.copyOf(levels)) {
      for (Chunk chunk = level.first(); chunk != null; ) {
        Chunk next = chunk.next;
        for (long rest = mask.applyAsLong(chunk); rest != 0; rest &= rest - 1) {
          action.apply(chunk, Long.numberOfTrailingZeros(rest));
        }
        chunk = next;
      }
    }
  }
}
