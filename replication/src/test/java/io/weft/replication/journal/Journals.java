package io.weft.replication.journal;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;

/** Small local journals, whose entries are text. */
public final class Journals {
  private static final Settings SMALL =
      Settings.DEFAULTS.with(NodeSettings.SEGMENT_SIZE, "64k").with(NodeSettings.DISK_LIMIT, "32m");

  private Journals() {}

  public static LocalJournal open(Path folder) throws IOException {
    LocalJournal journal =
        new LocalJournal(folder, SMALL, new CopyShare(), IOException::printStackTrace);
    journal.open();
    return journal;
  }

  public static long add(Change change, int holds, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return change.add(holds, bytes, 0, bytes, bytes.length);
  }

  /** The text under each id that is held. */
  public static SortedMap<Long, String> held(LocalJournal journal) throws IOException {
    SortedMap<Long, String> held = new TreeMap<>();
    journal.inspect(
        image ->
            image.replay(
                (firstId, holds, isHeld, bytes, offset, length) -> {
                  for (long id = firstId; id < firstId + holds; id++) {
                    if (isHeld.test(id)) {
                      held.put(id, new String(bytes, offset, length, StandardCharsets.UTF_8));
                    }
                  }
                }));
    return held;
  }
}
