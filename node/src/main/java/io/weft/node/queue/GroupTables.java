package io.weft.node.queue;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.Use;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Keeps the {@link Groups} of all queues within a sixteenth of the heap. The largest table gives
 * way, so a queue with a few lasting groups loses none to another's flood of them.
 */
final class GroupTables {
  private final Set<Groups> tables = new LinkedHashSet<>();
  private final MemoryAccount account;

  GroupTables(MemoryAccount account) {
    this.account = account;
  }

  void onGrown(Groups table, int bytes) {
    tables.add(table);
    account.charge(Use.GROUPS, bytes);
  }

  void onShrunk(Groups table, int bytes) {
    account.charge(Use.GROUPS, -bytes);
    if (table.size() == 0) {
      tables.remove(table);
    }
  }

  void enforceLimit() {
    while (account.used(Use.GROUPS) > account.heap() / 16) {
      Groups largest = Collections.max(tables, Comparator.comparingInt(Groups::size));
      largest.evict(largest.size() / 16 + 1);
    }
  }
}
