package io.weft.node.queue;

import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.UserStamp;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.store.MessageOutline;
import org.jspecify.annotations.Nullable;

/** Holds messages, charges each to the {@link MemoryAccount}, and reuses their arrays. */
public final class MessageHeap {
  private static final long SPARE_BYTES = 16 << 20;
  private static final long LARGEST_CACHE = 128 << 20;
  private static final byte[] NOTHING = {};

  /** A queue with less than this is being consumed, so a backlog elsewhere should not stop it. */
  private static final int NEARLY_EMPTY = 64 * 1024;

  /** A message from this size on is not copied if that can be avoided. */
  private static final int LARGE = 256 * 1024;

  private final MemoryAccount account;
  private final ArrayPool arrayPool;
  private final MessageCache cache = new MessageCache(this);
  private final long limit;
  private final boolean hasUsers;
  private final StoredBytes storedBytes = new StoredBytes();
  private final StoredBytes scheduledBytes = new StoredBytes();
  private MessageView view = new MessageView();
  private long staged;
  private long stagedPadding;

  /** {@code limit} is the {@code memoryLimit}: the most for messages that are only in the heap. */
  public MessageHeap(MemoryAccount account, long limit, boolean hasUsers) {
    this.account = account;
    this.hasUsers = hasUsers;
    this.limit = limit;
    arrayPool = new ArrayPool(Math.min(Math.min(SPARE_BYTES, limit / 4), account.heap() / 32));
  }

  public MemoryAccount account() {
    return account;
  }

  public MessageCache cache() {
    return cache;
  }

  public StoredBytes storedBytes() {
    return storedBytes;
  }

  /** The part of {@link #storedBytes} that is in the queue of repeating messages. */
  public StoredBytes scheduledBytes() {
    return scheduledBytes;
  }

  /** Whose {@link StoredBytes} a recovered message counts for. */
  long senderOf(MessageOutline message) {
    return hasUsers ? message.sender() : 0;
  }

  public long limit() {
    return limit;
  }

  /**
   * The bytes that count against {@code memoryLimit}: committed messages that are only in the heap.
   */
  public long waiting() {
    return account.used(MemoryUse.MESSAGES) - staged;
  }

  /** Whether only queues that are nearly empty may still grow. */
  public boolean isFull() {
    return waiting() >= limit
        || account.free() <= 0
        || account.used(MemoryUse.INDEX) >= 10 * account.freeOfBacklog();
  }

  /** Copies a checked message. The caller holds its first reference. */
  public StoredMessage store(byte[] source, int offset, int length) {
    StoredMessage message = arrayPool.take(length);
    System.arraycopy(source, offset, message.bytes, 0, length);
    return admit(message, length);
  }

  /** Like {@link #store}, and adds a stamp that the message {@linkplain UserStamp#fits fits}. */
  public StoredMessage store(byte[] source, int offset, int length, UserStamp stamp) {
    StoredMessage message = arrayPool.take(length + stamp.size());
    stamp.copy(source, offset, length, message.bytes);
    return admit(message, length + stamp.size());
  }

  /** Like {@link #store}, but a large message keeps the array, if it is at the array's end. */
  public StoredMessage take(byte[] source, int offset, int length) {
    if (length < LARGE || offset > length / 16 || offset + length < source.length) {
      return store(source, offset, length);
    }
    System.arraycopy(source, offset, source, 0, length);
    return admit(new StoredMessage(source), length);
  }

  /** An array of at least this length, for a large message that is arriving. */
  public byte[] lend(int length) {
    try {
      return arrayPool.take(length).bytes;
    } catch (OutOfMemoryError e) {
      dropEvictable();
      return arrayPool.take(length).bytes;
    }
  }

  /**
   * Frees what is kept only for speed. Some collectors never move a large array, so a heap with
   * room enough can lack a contiguous block.
   */
  public void dropEvictable() {
    cache.clear();
    arrayPool.clear();
  }

  /** Like {@link #store}, for a message at the start of an array that {@link #lend} gave. */
  public StoredMessage adopt(byte[] lent, int length) {
    StoredMessage message = new StoredMessage(lent);
    message.reusable = lent.length <= ArrayPool.LARGEST;
    return admit(message, length);
  }

  /** The same with a stamp. The message is copied unless the array has room for that. */
  public StoredMessage adopt(byte[] lent, int length, UserStamp stamp) {
    if (lent.length < length + stamp.size()) {
      return store(lent, 0, length, stamp);
    }
    stamp.copy(lent, 0, length, lent);
    return adopt(lent, length + stamp.size());
  }

  private StoredMessage admit(StoredMessage message, int length) {
    message.length = length;
    message.references = 1;
    message.admitted = false;
    message.group =
        hint(message, PropertyNames.GROUP_ID) instanceof String id ? MessageOutline.hash(id) : 0;
    message.sender = hasUsers ? MessageOutline.hashOf(view(message), PropertyNames.USER_ID) : 0;
    message.chargedAsMessage = true;
    account.charge(MemoryUse.MESSAGES, message.footprint());
    if (length >= LARGE) {
      account.chargePadding(paddingOf(message));
    }
    return message;
  }

  private long paddingOf(StoredMessage message) {
    return message.length < LARGE
        ? 0
        : account.footprint(message.bytes.length) - message.bytes.length;
  }

  public void release(StoredMessage message) {
    if (--message.references <= message.cachedReferences || !message.chargedAsMessage) {
      recharge(message);
    }
  }

  void addCached(StoredMessage message) {
    message.retain().cachedReferences++;
    recharge(message);
  }

  void releaseCached(StoredMessage message) {
    message.cachedReferences--;
    release(message);
  }

  /**
   * Whether a link may start to read a message's array. Neither eviction nor paging can free it
   * then, so it must be admitted by the memory account as a transfer. If it is not, {@code retry}
   * runs when its turn has come.
   */
  boolean mayPin(StoredMessage message, Runnable retry) {
    return message.leaving > 0 || message.admitted || account.admits(message.footprint(), retry);
  }

  /** Keeps a message's array as it is for a link, whoever releases it, until {@link #unpin}. */
  void pin(StoredMessage message) {
    message.admitted = false;
    if (message.leaving++ == 0) {
      account.charge(MemoryUse.LEAVING, message.footprint());
    }
    recharge(message);
  }

  void unpin(StoredMessage message) {
    if (--message.leaving == 0) {
      account.charge(MemoryUse.LEAVING, -message.footprint());
    }
    recharge(message);
  }

  /** Like {@link #pin}, for a write to the spill file. */
  void beginSpill(StoredMessage message) {
    message.spilling++;
    account.charge(MemoryUse.SPILLING, message.footprint());
  }

  void endSpill(StoredMessage message) {
    message.spilling--;
    account.charge(MemoryUse.SPILLING, -message.footprint());
    recharge(message);
  }

  private void recharge(StoredMessage message) {
    boolean isMessage = message.references > message.cachedReferences;
    if (isMessage != message.chargedAsMessage) {
      message.chargedAsMessage = isMessage;
      account.charge(MemoryUse.MESSAGES, isMessage ? message.footprint() : -message.footprint());
    }
    boolean isCache = !isMessage && message.references > 0 && message.leaving == 0;
    if (isCache != message.chargedAsCache) {
      message.chargedAsCache = isCache;
      account.charge(MemoryUse.CACHE, isCache ? message.footprint() : -message.footprint());
    }
    if (message.references == 0 && message.leaving == 0 && message.spilling == 0) {
      free(message);
    }
  }

  private void free(StoredMessage message) {
    if (message.length < LARGE) {
      arrayPool.offer(message);
      return;
    }
    account.chargePadding(-paddingOf(message));
    // Neither a caller's variable nor the view may keep an array that is no longer counted.
    view = new MessageView();
    if (!arrayPool.offer(message)) {
      message.bytes = NOTHING;
    }
  }

  /** Housekeeping, about once a second. */
  public void trim() {
    arrayPool.trim();
  }

  boolean isCacheFull() {
    account.set(MemoryUse.SPARES, arrayPool.bytes());
    long cached = account.used(MemoryUse.CACHE);
    return cached > Math.min(limit / 4, LARGEST_CACHE) || cached > account.roomForCache();
  }

  /** The message's headers and properties, good until the next call. */
  public MessageView view(StoredMessage message) {
    return view.wrap(message.bytes, 0, message.length);
  }

  /**
   * Reads a property that the node itself acts on, such as the group id, at no cost on the many
   * messages that have none.
   */
  public @Nullable Object hint(StoredMessage message, String name) {
    return Envelope.hasHints(message.bytes, 0) ? view(message).property(name) : null;
  }

  /** Counts a message as uncommitted, which has a limit of its own, and returns the new total. */
  public long stage(StoredMessage message) {
    staged += message.footprint();
    stagedPadding += paddingOf(message);
    return staged;
  }

  public void unstage(StoredMessage message) {
    staged -= message.footprint();
    stagedPadding -= paddingOf(message);
  }

  /** The padding of the messages that are in no open transaction. */
  public long committedPadding() {
    return account.padding() - stagedPadding;
  }

  /**
   * Whether to refuse a message that has just been stored, although it had producer credit. Any
   * credit admits a whole message, however large, so many routes together could overrun the heap.
   */
  public boolean isOverrunBefore(StoredMessage message) {
    return waiting() - message.footprint() > limit + limit / 4 + (8 << 20)
        || account.free() + message.footprint() < -account.heap() / 32;
  }

  /** Whether a queue that has so many bytes in the heap is under its own part of the limit. */
  public boolean isUnderQueueLimit(long queueBytes) {
    return queueBytes < limit / 2;
  }

  /** Whether producers may add to a queue that has so many bytes in the heap. */
  public boolean hasRoom(long queueBytes) {
    long waiting = waiting();
    // A sender must not wait for the padding of its own open transaction.
    long free = account.free() + stagedPadding;
    return queueBytes < Math.min(NEARLY_EMPTY, limit / 2)
        ? waiting < limit + Math.max(limit / 4, 4 << 20) && free > -account.heap() / 64
        : isUnderQueueLimit(queueBytes) && waiting < limit && free > 0;
  }
}
