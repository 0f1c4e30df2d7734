package io.weft.fallback.shm;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A node's copies of rings, one for each ring and account that reads it through memfds. Any thread
 * may call.
 *
 * <p>The ring itself is a file, which cannot be sealed. And a mapping cannot be taken back, so only
 * a copy of its own lets the node stop writing to a user who has lost the right.
 */
final class RingCopies {
  /** Each copy keeps a descriptor open, for its next subscriber. */
  static final int MOST = 1024;

  /** Both parts are compared by identity, and a user who has lost a right has a new account. */
  private record Key(Ring ring, UserAccount account) {}

  private static final class Counted {
    final RingCopy copy;
    int users;

    Counted(RingCopy copy) {
      this.copy = copy;
    }
  }

  private final Map<Key, Counted> copies = new HashMap<>();
  private final long mostBytes;
  private long bytes;

  RingCopies(long mostBytes) {
    this.mostBytes = mostBytes;
  }

  /** Finds or makes a copy, which lasts until each such call has had its {@link #release}. */
  synchronized RingCopy acquire(Ring ring, UserAccount account) throws IOException {
    Key key = new Key(ring, account);
    Counted counted = copies.get(key);
    if (counted == null) {
      if (copies.size() == MOST || bytes + ring.capacity() > mostBytes) {
        throw new IOException(
            "the rings for other users and containers are at their limit of %d, or of %s (ringMemory)"
                .formatted(MOST, Printable.size(mostBytes)));
      }
      counted = new Counted(new RingCopy(ring));
      copies.put(key, counted);
      bytes += ring.capacity();
    }
    counted.users++;
    return counted.copy;
  }

  synchronized void release(Ring ring, UserAccount account) {
    Key key = new Key(ring, account);
    Counted counted = Objects.requireNonNull(copies.get(key));
    if (--counted.users == 0) {
      copies.remove(key);
      bytes -= ring.capacity();
      counted.copy.close();
    }
  }
}
