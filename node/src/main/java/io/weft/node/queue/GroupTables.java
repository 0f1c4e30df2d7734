package io.weft.node.queue;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Keeps the {@link MessageGroups} of all queues within a sixteenth of the heap. Groups are evicted
 * from the largest table, so a queue with a few lasting groups loses none to another's flood of
 * them.
 */
final class GroupTables {
  private final Set<MessageGroups> tables = new LinkedHashSet<>();
  private final MemoryAccount account;

  GroupTables(MemoryAccount account) {
    this.account = account;
  }

  void onGrown(MessageGroups table, int bytes) {
    tables.add(table);
    account.charge(MemoryUse.GROUPS, bytes);
  }

  void onShrunk(MessageGroups table, int bytes) {
    account.charge(MemoryUse.GROUPS, -bytes);
    if (table.size() == 0) {
      tables.remove(table);
    }
  }

  void enforceLimit() {
    while (account.used(MemoryUse.GROUPS) > account.heap() / 16) {
      MessageGroups largest = Collections.max(tables, Comparator.comparingInt(MessageGroups::size));
      largest.evict(largest.size() / 16 + 1);
    }
  }
}
