package io.weft.node.direct;

import io.weft.core.path.PathRing;
import io.weft.core.settings.Printable;
import io.weft.core.transport.PathSource;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes and frees the memory of direct paths, within {@code directLimit}. It also keeps enough of
 * the heap free to take over all that the rings can hold. For the node's thread.
 */
final class PathBudget {
  /** The smallest messages take this many times more of the heap than of a ring. */
  private static final int HEAP_PER_BYTE = 4;

  private final Host host;
  private final MemoryAccount account;
  private final long limit;
  private long used;

  PathBudget(Host host, MemoryAccount account, long limit) {
    this.host = host;
    this.account = account;
    this.limit = limit;
  }

  /** Why there is no room for rings of so many bytes in all, or null if there is. */
  @Nullable String whyNoRoom(long bytes) {
    if (used + bytes > limit) {
      return "the node's directLimit of " + Printable.size(limit) + " has no room for its paths";
    }
    boolean fits =
        HEAP_PER_BYTE * (used + bytes) <= account.heap() / 8
            && account.free() - HEAP_PER_BYTE * bytes >= account.heap() / 8;
    return fits ? null : "the node's heap could not take over the messages on its paths";
  }

  /** Takes so many bytes of the limit, or gives them back if the number is negative. */
  void charge(long bytes) {
    used += bytes;
    account.charge(MemoryUse.PATHS, HEAP_PER_BYTE * bytes);
  }

  /** Makes one path's memory from each source, all or none. */
  void allocate(
      List<PathSource> sources,
      int capacity,
      Consumer<List<PathSource.Memory>> onDone,
      Consumer<IOException> onFailure) {
    long bytes = (long) sources.size() * capacity;
    charge(bytes);
    host.offload(
        () -> create(sources, capacity),
        onDone,
        failure -> {
          charge(-bytes);
          onFailure.accept(failure);
        });
  }

  private static List<PathSource.Memory> create(List<PathSource> sources, int capacity)
      throws IOException {
    List<PathSource.Memory> made = new ArrayList<>();
    try {
      for (PathSource source : sources) {
        made.add(source.create(PathRing.sizeOf(capacity), PathRing.RECEIPTS_SIZE));
      }
      return made;
    } finally {
      if (made.size() < sources.size()) {
        made.forEach(PathSource.Memory::close);
      }
    }
  }

  void stopJoins(PathSource.Memory memory) {
    host.dispose(Host.Line.GENERAL, memory::stopJoins);
  }

  void free(PathSource.Memory memory, int capacity) {
    charge(-capacity);
    host.dispose(Host.Line.GENERAL, memory::close);
  }
}
