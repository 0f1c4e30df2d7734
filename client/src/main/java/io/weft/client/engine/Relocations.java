package io.weft.client.engine;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tracks which of a connection's open consumers may lack an inbox in one of their partitions. */
final class Relocations {
  private final Set<InboxGroup> open = new LinkedHashSet<>();
  private final Set<InboxGroup> suspected = new LinkedHashSet<>();
  private long version;

  /** How often all consumers have been suspected. */
  long version() {
    return version;
  }

  void add(InboxGroup consumer) {
    open.add(consumer);
  }

  void remove(InboxGroup consumer) {
    open.remove(consumer);
    suspected.remove(consumer);
  }

  /** Has a consumer located again at the next {@link #run}. */
  void suspect(InboxGroup consumer) {
    if (open.contains(consumer)) {
      suspected.add(consumer);
    }
  }

  void suspectAll() {
    version++;
    suspected.addAll(open);
  }

  /** Locates the suspected consumers. One that cannot be located now is suspected again. */
  void run() {
    if (!suspected.isEmpty()) {
      List<InboxGroup> due = List.copyOf(suspected);
      suspected.clear();
      due.forEach(InboxGroup::relocate);
    }
  }
}
