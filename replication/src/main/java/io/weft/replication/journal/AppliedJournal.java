package io.weft.replication.journal;

import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalUsage;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What a {@link ReplicatedJournal} needs of the journal to which its replica applies the committed
 * changes. That is a {@link LocalJournal}, unless a simulation stands in for it. Any thread may
 * call.
 */
public interface AppliedJournal {
  long identity();

  /** The heap that changes take until they are in the files. */
  long heapBytes();

  /** The part of the process's heap that is this partition's. The call is cheap. */
  default long heapShare() {
    return Runtime.getRuntime().maxMemory();
  }

  JournalUsage usage();

  boolean hasRoomFor(long bytes);

  /** Reads entries asynchronously, once every change so far is in the files. */
  CompletableFuture<List<byte[]>> read(long[] ids, int maxBytes);

  /** Runs a job once every change so far is in the files, and waits for it. */
  void inspect(JournalImage.Job job) throws IOException;
}
