package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Remembers in which partition each of a connection's XA branches lives, and the parts that the
 * connection has given it in others. With one partition it stays empty. Needs the lock.
 */
final class BranchHomes {
  /** A branch may be completed through another connection, so the oldest are evicted. */
  private static final int LIMIT = 10_000;

  private final Map<BranchId, Placed> known = new LinkedHashMap<>();
  private final EngineDriver driver;

  private record Placed(Engine home, List<TransactionPart> parts) {}

  BranchHomes(EngineDriver driver) {
    this.driver = driver;
  }

  /** The home of a branch, if it is known without asking the node. */
  @Nullable Engine find(BranchId branch) {
    if (!driver.engines().hasSeveralPartitions()) {
      return driver.engine();
    }
    Placed placed = known.get(branch);
    return placed == null ? null : placed.home();
  }

  /** The home of a branch. For one that no partition has, it is any partition. */
  Engine locate(BranchId branch) throws ClientException {
    Engine home = find(branch);
    if (home != null) {
      return home;
    }
    PartitionFinder finder = driver.finder();
    int partition = finder.locate(new Request.LocateBranch(branch), PartitionFinder.PATIENT).get(0);
    return finder.open(partition, PartitionFinder.PATIENT);
  }

  /** Call it only once that partition has shown that it has the branch. */
  void put(BranchId branch, Engine home) {
    if (driver.engines().hasSeveralPartitions() && find(branch) != home) {
      known.put(branch, new Placed(home, new ArrayList<>(0)));
      if (known.size() > LIMIT) {
        known.remove(known.keySet().iterator().next());
      }
    }
  }

  void addPart(BranchId branch, Engine home, TransactionPart part) {
    put(branch, home);
    Objects.requireNonNull(known.get(branch)).parts().add(part);
  }

  /** Tells the connection's parts of a branch its outcome, which must be certain. */
  void finishParts(BranchId branch, boolean committed) {
    Placed placed = known.get(branch);
    if (placed != null && !placed.parts().isEmpty()) {
      List<TransactionPart> parts = List.copyOf(placed.parts());
      placed.parts().clear();
      TransactionPart.finish(driver, parts, committed);
    }
  }

  /** Forgets a branch that its home no longer has. */
  void remove(BranchId branch) {
    known.remove(branch);
  }
}
