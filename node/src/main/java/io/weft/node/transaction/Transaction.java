package io.weft.node.transaction;

import io.weft.core.access.UserLimits;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Admission;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Router;
import io.weft.node.destination.ScheduledMessages;
import io.weft.node.destination.SendTarget;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.ClaimedDelivery;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.Paging;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's uncommitted work: its sends and, for XA, the deliveries that it has taken over
 * from their consumers.
 */
public final class Transaction {
  /** The heap that a send or a claim takes here, apart from its message. */
  private static final int ITEM_BYTES = 32;

  /** A list that has grown past this is not kept for the next transaction. */
  private static final int LONG_LIST = 1024;

  private List<Send> sends = new ArrayList<>();
  private List<ClaimedDelivery> claims = new ArrayList<>();
  private final List<Long> entries = new ArrayList<>();
  private final MessageHeap heap;
  private final Store store;
  private final Router router;
  private final Paging paging;
  private final long givenLimit;
  private long journalBytes;
  private long promised;

  /** Why the transaction cannot commit, usually a limit that it has passed; null if it can. */
  private @Nullable String overLimit;

  private record Send(SendTarget destination, StoredMessage message, ClientIdentity sender) {}

  /** {@code givenLimit} is the setting {@code transactionLimit}, where 0 is a sixth of the heap. */
  public Transaction(MessageHeap heap, Store store, Router router, Paging paging, long givenLimit) {
    this.heap = heap;
    this.store = store;
    this.router = router;
    this.paging = paging;
    this.givenLimit = givenLimit;
  }

  /**
   * The most that all transactions together may stage. A leader's heap can change with its group's.
   */
  private long limit() {
    return givenLimit > 0 ? givenLimit : heap.account().heap() / 6;
  }

  void stage(SendTarget destination, StoredMessage message, ClientIdentity sender) {
    if (overLimit != null) {
      return;
    }
    long staged = add(destination, message, sender);
    if (staged > limit()) {
      overLimit =
          "uncommitted sends passed the node's transactionLimit of " + Printable.size(limit());
    } else if (!fitsInHeap(staged)) {
      overLimit =
          "the node's heap of "
              + Printable.size(heap.account().heap())
              + " has no room for more uncommitted sends beside all else that it holds";
    }
    if (overLimit != null) {
      dropSends();
    }
  }

  /** Drops the transaction's sends, and marks it rollback-only. */
  void doom(String why) {
    overLimit = overLimit == null ? why : overLimit;
    dropSends();
  }

  /**
   * Whether the heap can hold the staged sends. If not, the transaction fails at once: waiting
   * could last for ever, since perhaps only a commit can make room.
   */
  private boolean fitsInHeap(long staged) {
    MemoryAccount account = heap.account();
    long unpageable = paging.unpageable();
    // A message's padding is never more than its size.
    long padding = Math.min(unpageable, heap.committedPadding());
    long kept = staged + account.used(MemoryUse.PROMISED) + unpageable + padding;
    // Small transactions may pass the limit a little, so that a full node can drain. Large ones may
    // not: their own sends would then have taken the room that their producers' credit waits for.
    long overdraft = account.heap() / 64;
    return kept < account.freeOfBacklog() + (staged < overdraft ? overdraft : 0);
  }

  private void promise(long bytes) {
    promised += bytes;
    heap.account().charge(MemoryUse.PROMISED, bytes);
  }

  /** Stages a message whatever the limit, and returns the bytes that the node has staged. */
  public long add(SendTarget destination, StoredMessage message, ClientIdentity sender) {
    destination.retain();
    sends.add(new Send(destination, message.retain(), sender));
    journalBytes += router.needsJournal(message) ? message.footprint() : 0;
    promise(ITEM_BYTES + router.costOf(destination, message));
    return heap.stage(message);
  }

  public void claim(ClaimedDelivery claim) {
    claims.add(claim);
    promise(ITEM_BYTES);
  }

  /** Takes charge of a journal entry, to be released when the transaction ends. */
  public void own(long entry) {
    entries.add(entry);
  }

  /**
   * Whether the transaction cannot commit. That is so from the time that a quota is found to refuse
   * one of its sends.
   */
  boolean isOverLimit() {
    return isOverLimit(this::claimedBytesOf);
  }

  private long claimedBytesOf(String user) {
    return claims.stream().mapToLong(claim -> claim.bytesOf(user)).sum();
  }

  private boolean isOverLimit(ToLongFunction<String> consumed) {
    Admission admission = router.admission();
    Admission.QuotaCheck quotas = null;
    for (int i = 0; i < sends.size() && overLimit == null; i++) {
      Send send = sends.get(i);
      SendTarget holder = router.holderOf(send.destination(), send.message());
      if (!holder.equals(send.destination()) && holder.firstFull() != null) {
        overLimit = ScheduledMessages.FULL;
      } else if (admission.mayRefuse(holder)
          || send.sender().account().limits().storedBytes() != UserLimits.UNLIMITED) {
        quotas =
            quotas == null
                ? admission.new QuotaCheck(consumed.applyAsLong(send.sender().account().name()))
                : quotas;
        overLimit = quotas.add(holder, send.message(), send.sender());
      }
    }
    return overLimit != null;
  }

  public boolean isEmpty() {
    return sends.isEmpty() && claims.isEmpty() && overLimit == null;
  }

  /**
   * Throws if the transaction cannot commit. One that is past a limit is rolled back; one that only
   * lacks disk space is kept, and may be tried again.
   */
  public void check() throws RefusedException {
    check(this::claimedBytesOf);
  }

  /** The same for a local transaction, given how many of a user's stored bytes it consumes. */
  public void check(ToLongFunction<String> consumed) throws RefusedException {
    String passed = isOverLimit(consumed) ? overLimit : null;
    if (passed != null) {
      rollback();
      throw new RefusedException(
          ErrorCode.ROLLED_BACK, "The transaction was rolled back: " + passed);
    }
    SendTarget checked = null;
    for (int i = 0; i < sends.size() && journalBytes > 0; i++) {
      Send send = sends.get(i);
      SendTarget holder = router.holderOf(send.destination(), send.message());
      if (router.needsJournal(send.message()) && !holder.equals(checked)) {
        checked = holder;
        String noDisk = router.admission().whyNoDisk(holder, journalBytes);
        if (noDisk != null) {
          throw new RefusedException(ErrorCode.DISK_FULL, noDisk);
        }
      }
    }
  }

  /** Journals all that a commit after a restart needs, and returns the entry that names it. */
  long prepare(BranchId xid) {
    for (Send send : sends) {
      if (router.needsJournal(send.message()) && !send.destination().address().isTemporary()) {
        own(
            store.addStaged(
                send.destination().parts(),
                send.destination().address(),
                send.sender().origin(),
                send.sender().clientId(),
                send.message().bytes(),
                send.message().length()));
      }
    }
    List<Long> consumed = claims.stream().map(ClaimedDelivery::id).filter(id -> id > 0).toList();
    long prepared =
        store.add(new Entry.Prepared(new Entry.StoredXid(xid), List.copyOf(entries), consumed));
    own(prepared);
    return prepared;
  }

  public void commit() {
    // First, so that even a message that nothing journals shows only once a restart cannot find the
    // transaction prepared, and commit it again.
    releaseEntries();
    for (Send send : sends) {
      router.publish(send.destination(), send.message(), send.sender(), true);
    }
    end(ClaimedDelivery::acknowledge);
  }

  public void rollback() {
    end(ClaimedDelivery::fail);
  }

  private void end(Consumer<ClaimedDelivery> settle) {
    claims.forEach(settle);
    claims = emptied(claims);
    releaseEntries();
    dropSends();
    overLimit = null;
  }

  private void releaseEntries() {
    entries.forEach(store::release);
    entries.clear();
  }

  private void dropSends() {
    for (Send send : sends) {
      send.destination().release();
      heap.unstage(send.message());
      heap.release(send.message());
    }
    sends = emptied(sends);
    journalBytes = 0;
    promise(-promised);
  }

  private static <T> List<T> emptied(List<T> list) {
    if (list.size() > LONG_LIST) {
      return new ArrayList<>();
    }
    list.clear();
    return list;
  }
}
