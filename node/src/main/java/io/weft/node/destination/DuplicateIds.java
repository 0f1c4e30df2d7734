package io.weft.node.destination;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import java.security.MessageDigest;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;

/** The latest duplicate ids, as hashes of a fixed size. */
final class DuplicateIds {
  private final Set<UUID> seen = new LinkedHashSet<>();
  private final long limit;

  DuplicateIds(long limit) {
    this.limit = limit;
  }

  static UUID hash(Address address, Object id) {
    Encoder text = new Encoder(64);
    address.write(text);
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(text.putString(id.toString()).toArray());
      return new UUID(Bytes.getLong(digest, 0), Bytes.getLong(digest, Long.BYTES));
    } catch (java.security.NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  /** Remembers a hash, and tells whether it is new. */
  boolean add(UUID hash) {
    boolean added = seen.add(hash);
    if (seen.size() > limit) {
      seen.remove(seen.iterator().next());
    }
    return added;
  }

  boolean isEmpty() {
    return seen.isEmpty();
  }
}
