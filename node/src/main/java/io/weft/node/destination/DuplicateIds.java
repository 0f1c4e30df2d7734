package io.weft.node.destination;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.security.MessageDigest;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The latest duplicate ids, as hashes of a fixed size. Those of persistent messages are journalled.
 */
public final class DuplicateIds {
  /** The heap that one id takes, here and in the journal's index. */
  static final int ID_BYTES = 112;

  private final Map<Entry.DuplicateId, Long> seen = new LinkedHashMap<>();
  private final Store store;
  private final long limit;
  private final MemoryAccount account;
  private final Function<Entry.DuplicateId, Entry> toEntry;

  /**
   * Makes an empty table. {@code toEntry} makes an id's journal entry, whose type tells recovery
   * which table the id belongs to.
   */
  DuplicateIds(
      Store store, MemoryAccount account, long limit, Function<Entry.DuplicateId, Entry> toEntry) {
    this.account = account;
    this.toEntry = toEntry;
    this.store = store;
    this.limit = limit;
  }

  private static Entry.DuplicateId hash(Address address, Object id) {
    Encoder text = new Encoder(64);
    address.write(text);
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(text.putString(id.toString()).toArray());
      return new Entry.DuplicateId(Bytes.getLong(digest, 0), Bytes.getLong(digest, Long.BYTES));
    } catch (java.security.NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  boolean contains(Address address, Object id) {
    return seen.containsKey(hash(address, id));
  }

  /** Remembers an id, and tells whether it is new. */
  boolean add(Address address, Object id, boolean durable) {
    Entry.DuplicateId hash = hash(address, id);
    if (seen.containsKey(hash)) {
      return false;
    }
    restore(durable ? store.add(toEntry.apply(hash)) : 0, hash);
    return true;
  }

  public void restore(long entry, Entry.DuplicateId hash) {
    if (seen.put(hash, entry) == null) {
      account.charge(MemoryUse.DUPLICATE_IDS, ID_BYTES);
    }
    if (seen.size() > limit) {
      Iterator<Long> oldest = seen.values().iterator();
      store.release(oldest.next());
      oldest.remove();
      account.charge(MemoryUse.DUPLICATE_IDS, -ID_BYTES);
    }
  }

  public boolean isEmpty() {
    return seen.isEmpty();
  }
}
