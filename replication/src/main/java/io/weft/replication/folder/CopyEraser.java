package io.weft.replication.folder;

import io.weft.node.ReplicaFrontEnd;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Deletes a machine's copy of a partition. It marks the copy first, so that what a crash leaves is
 * deleted at the next start, and never passes for a copy. The copy must be closed.
 */
public final class CopyEraser {
  private static final String MARKER = "erasing";

  private CopyEraser() {}

  /** Finishes a deletion that a crash has interrupted, if there is one. */
  public static void resume(Path folder, int partition) throws IOException {
    if (Files.exists(folder.resolve(ReplicaFrontEnd.REPLICA_FOLDER).resolve(MARKER))) {
      erase(folder, partition);
    }
  }

  /** The first partition's folder is the data folder, so it stays, and the layout in it. */
  public static void erase(Path folder, int partition) throws IOException {
    Path root = folder.resolve(ReplicaFrontEnd.REPLICA_FOLDER);
    try (Disk locked = FileDisk.open(folder)) {
      DurableFiles.makeFolder(root);
      FileDisk.replace(root.resolve(MARKER), "");
      for (String name : locked.list()) {
        if (JournalImage.isPart(name)
            || JournalImage.isIndex(name)
            || JournalImage.isReserve(name)) {
          locked.delete(name);
        }
      }
      locked.syncNames();
      for (Path each : DurableFiles.list(root)) {
        String name = each.getFileName().toString();
        if (!name.equals(MARKER) && !name.startsWith(ReplicaFrontEnd.LAYOUT_FILE)) {
          DurableFiles.delete(each);
        }
      }
      DurableFiles.sync(root);
      Files.delete(root.resolve(MARKER));
      DurableFiles.sync(root);
    }
    if (partition != 0) {
      DurableFiles.delete(folder);
    }
  }
}
