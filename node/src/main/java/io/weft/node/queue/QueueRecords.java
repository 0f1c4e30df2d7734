package io.weft.node.queue;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the journal holds about one queue, apart from its messages.
 *
 * <p>Deliveries are not journalled one by one. Instead the queue's <em>exposure</em>, an id well
 * past the messages that have gone out, is synced ahead of them. After a crash, all messages up to
 * that id are flagged as redelivered. When the last consumer closes cleanly, the exposure is
 * withdrawn.
 */
public final class QueueRecords {
  private static final long EXPOSURE_STEP = 1 << 14;

  /** The heap that a message's entry of failures takes, here and in the journal's index. */
  private static final int FAILURES_BYTES = 100;

  private final MemoryAccount account;
  private Map<Long, Long> failureEntries = new HashMap<>();
  private final Store store;
  private final @Nullable Entry definition;
  private final Runnable onExposed;
  private long id;
  private String lastValueKey = "";
  private long lastValueEntry;
  private @Nullable LongFunction<Entry> attributes;
  private long attributesEntry;
  private long exposureEntry;
  private long exposureAsked;
  private long exposureSynced;

  /** The latest exposure entry that has been withdrawn. */
  private long withdrawn;

  /**
   * The exposure that a crash or uncounted failures left. It holds until those messages have gone.
   */
  private long inherited;

  /** A queue without a {@code definition} ends with the node. */
  QueueRecords(Store store, MemoryAccount account, @Nullable Entry definition, Runnable onExposed) {
    this.store = store;
    this.account = account;
    this.definition = definition;
    this.onExposed = onExposed;
  }

  public boolean isDurable() {
    return definition != null && store.isDurable();
  }

  /** The id of a durable queue, which is journalled now if it has not been. */
  public long define() {
    if (id == 0 && definition != null) {
      id = store.add(definition);
      writeLastValueKey();
      writeAttributes();
    }
    return id;
  }

  void setLastValueKey(String property) {
    lastValueKey = property;
    writeLastValueKey();
  }

  private void writeLastValueKey() {
    if (id != 0 && !lastValueKey.isEmpty()) {
      lastValueEntry = store.replace(lastValueEntry, new Entry.LastValueKey(id, lastValueKey));
    }
  }

  /**
   * Sets what makes the queue's {@link Entry.QueueAttributes} from its id. They are journalled once
   * the queue is.
   */
  public void setAttributes(LongFunction<Entry> entry) {
    attributes = entry;
    writeAttributes();
  }

  private void writeAttributes() {
    if (id != 0 && attributes != null) {
      attributesEntry = store.replace(attributesEntry, attributes.apply(id));
    }
  }

  public void restoreAttributes(long entry) {
    attributesEntry = entry;
  }

  public void restoreDefinition(long entry) {
    id = entry;
  }

  public void restoreLastValueKey(long entry) {
    store.release(lastValueEntry);
    lastValueEntry = entry;
  }

  public void restoreExposure(long entry, long upTo) {
    exposureEntry = entry;
    inherited = upTo;
    exposureAsked = upTo;
    exposureSynced = upTo;
  }

  void restoreFailures(long message, long entry) {
    failureEntries.put(message, entry);
    account.charge(MemoryUse.FAILURES, FAILURES_BYTES);
  }

  boolean wasExposed(long message) {
    return message <= inherited;
  }

  /** Recovery has found no message after this one, so later ones were never exposed. */
  void limitInherited(long lastMessage) {
    inherited = Math.min(inherited, lastMessage);
  }

  /** Whether a message may go out now. If not, {@code onExposed} runs when it may. */
  boolean expose(long message) {
    if (message > 0 && message > exposureAsked - EXPOSURE_STEP / 2) {
      long upTo = message + EXPOSURE_STEP;
      exposureAsked = upTo;
      long entry = store.replace(exposureEntry, new Entry.Exposure(id, upTo));
      exposureEntry = entry;
      store.whenSynced(
          () -> {
            exposureSynced = entry > withdrawn ? upTo : exposureSynced;
            onExposed.run();
          });
    }
    return message <= exposureSynced;
  }

  /**
   * Withdraws the exposure. Call it only when no message is with a consumer, and each that a
   * consumer saw has had its failure counted.
   */
  void withdrawExposure(boolean empty) {
    inherited = empty ? 0 : inherited;
    if (exposureAsked > inherited) {
      withdrawn = exposureEntry;
      store.release(exposureEntry);
      exposureEntry = inherited == 0 ? 0 : store.add(new Entry.Exposure(id, inherited));
      exposureAsked = inherited;
      exposureSynced = inherited;
    }
  }

  /**
   * Journals a message's count of failed deliveries. A thirty-second of the heap is for such
   * counts. Past that a message stays exposed instead, so that a restart still flags it as
   * redelivered.
   */
  void countFailures(long message, int count) {
    if (message <= 0) {
      return;
    }
    Long earlier = failureEntries.get(message);
    if (earlier != null) {
      failureEntries.put(message, store.replace(earlier, new Entry.Failures(message, count)));
    } else if (account.used(MemoryUse.FAILURES) < account.heap() / 32) {
      restoreFailures(message, store.add(new Entry.Failures(message, count)));
    } else {
      inherited = Math.max(inherited, message);
    }
  }

  void remove(long message) {
    store.release(message);
    Long failures = failureEntries.isEmpty() ? null : failureEntries.remove(message);
    if (failures != null) {
      store.release(failures);
      account.charge(MemoryUse.FAILURES, -FAILURES_BYTES);
      // A HashMap never shrinks, so replace it once it is empty.
      failureEntries = failureEntries.isEmpty() ? new HashMap<>() : failureEntries;
    }
  }

  /** Ends the queue. Recovery drops any message of it that is left. */
  void delete() {
    withdrawExposure(true);
    store.release(lastValueEntry);
    store.release(attributesEntry);
    store.releaseDefinition(id);
    lastValueEntry = 0;
    attributesEntry = 0;
    id = 0;
  }
}
