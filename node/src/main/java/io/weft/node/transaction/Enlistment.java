package io.weft.node.transaction;

import io.weft.core.protocol.BranchId;
import io.weft.node.partition.PartId;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The parts that an XA branch has in other partitions. For the node's thread. */
public final class Enlistment {
  /** The most parts of one branch. A session needs one for each partition each time it joins. */
  private static final int MOST_PARTS = 4096;

  final TransactionId id;

  /** The partition of each part, by its serial. */
  private final List<Integer> parts;

  private final int home;
  private final Store store;
  private final BiConsumer<Enlistment, Boolean> onEnd;
  private long entry;
  private boolean isSealed;
  private boolean isOver;
  private boolean isCommitted;

  Enlistment(
      TransactionId id,
      int home,
      List<Integer> parts,
      Store store,
      BiConsumer<Enlistment, Boolean> onEnd) {
    this.id = id;
    this.home = home;
    this.parts = new ArrayList<>(parts);
    this.store = store;
    this.onEnd = onEnd;
  }

  /** Returns the id of a new part, or null if the branch can have no more. */
  @Nullable BranchId add(int partition) {
    if (isSealed || parts.size() >= MOST_PARTS) {
      return null;
    }
    parts.add(partition);
    return idOf(parts.size() - 1);
  }

  private BranchId idOf(int serial) {
    return new PartId(id, home, serial).toBranchId();
  }

  /** Takes no more parts, and returns those that there are by their partitions. */
  Map<Integer, List<BranchId>> seal() {
    isSealed = true;
    Map<Integer, List<BranchId>> all = new TreeMap<>();
    for (int serial = 0; serial < parts.size(); serial++) {
      all.computeIfAbsent(parts.get(serial), any -> new ArrayList<>()).add(idOf(serial));
    }
    return all;
  }

  List<Integer> partitions() {
    return parts.stream().distinct().toList();
  }

  /** Journals the parts of a branch that is being prepared. */
  void write(BranchId xid) {
    restore(store.add(new Entry.Enlisted(new Entry.StoredXid(xid), id, partitions())));
  }

  void restore(long stored) {
    entry = stored;
    isSealed = true;
  }

  void end(boolean commit) {
    if (!isOver) {
      isOver = true;
      isCommitted = commit;
      store.release(entry);
      onEnd.accept(this, commit);
    }
  }

  public boolean isCommitted() {
    return isCommitted;
  }
}
