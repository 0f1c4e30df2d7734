package io.weft.node.store;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.journal.Journal;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** A store on a simulated disk, and what it replayed when it opened. */
public final class JournalledStore implements Store.Recovery {
  public final Store store;
  public final Map<Long, Entry> entries = new TreeMap<>();

  /** The queue of each message's hold. */
  public final Map<Long, Long> holds = new TreeMap<>();

  private final QueuedHost host;
  private final SimulatedDisk disk;

  public JournalledStore(QueuedHost host) throws IOException {
    this(host, new SimulatedDisk(1, 1 << 20));
  }

  private JournalledStore(QueuedHost host, SimulatedDisk disk) throws IOException {
    this.host = host;
    this.disk = disk;
    store = new Store(host, false);
    store.open(
        Journal.on(
            disk, Settings.DEFAULTS.with(NodeSettings.SEGMENT_SIZE, "64k"), new EntryOutliner()),
        host,
        this);
    store.sequences().finishRecovery();
  }

  public void sync() throws IOException {
    for (boolean busy = true; busy; ) {
      busy = store.flush();
      busy |= host.runOne();
    }
  }

  /** Syncs, cuts the power, and opens the disk again. */
  public JournalledStore restart() throws IOException {
    sync();
    disk.crash();
    return new JournalledStore(host, disk);
  }

  @Override
  public boolean message(long id, long queue, MessageOutline message) {
    holds.put(id, queue);
    return true;
  }

  @Override
  public void message(long id, long queue, byte[] bytes, int offset, int length) {
    throw new AssertionError("Its outline was enough");
  }

  @Override
  public void entry(long id, Entry entry) {
    entries.put(id, entry);
    if (entry instanceof Entry.SessionMark mark) {
      store.sequences().restore(id, mark);
    } else if (entry instanceof Entry.SessionLost lost) {
      store.sequences().restore(id, lost);
    } else if (entry instanceof Entry.SessionsForgotten forgotten) {
      store.sequences().restore(id, forgotten);
    }
  }
}
