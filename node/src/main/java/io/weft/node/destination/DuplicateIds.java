package io.weft.node.destination;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.security.MessageDigest;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The latest duplicate ids, as hashes of a fixed size. Those of persistent messages are journalled.
 */
public final class DuplicateIds {
  private final Map<Entry.DuplicateId, Long> seen = new LinkedHashMap<>();
  private final Store store;
  private final long limit;

  DuplicateIds(Store store, long limit) {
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

  /** Remembers an id, and tells whether it is new. */
  public boolean add(Address address, Object id, boolean durable) {
    Entry.DuplicateId hash = hash(address, id);
    if (seen.containsKey(hash)) {
      return false;
    }
    restore(durable ? store.add(hash) : 0, hash);
    return true;
  }

  public void restore(long entry, Entry.DuplicateId hash) {
    seen.put(hash, entry);
    if (seen.size() > limit) {
      Iterator<Long> oldest = seen.values().iterator();
      store.release(oldest.next());
      oldest.remove();
    }
  }

  boolean isEmpty() {
    return seen.isEmpty();
  }
}
