package io.weft.bench.floor;

import io.weft.bench.measure.Counter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;

/**
 * What a disk allows producers that each wait for a sync: one message from every one of them in
 * each write. The file is written out beforehand, so a sync has only data to store.
 */
public final class DiskSync {
  private static final int FILE_BYTES = 64 << 20;

  private DiskSync() {}

  /** The rate is in messages, {@code producers} of them for each sync. */
  public static Figures measure(Path folder, Schedule schedule, int producers, int size)
      throws Exception {
    ByteBuffer batch = ByteBuffer.allocateDirect(producers * size);
    new Random(1).ints(batch.capacity() / Integer.BYTES).forEach(batch::putInt);
    Counter messages = new Counter();
    try (FileChannel file =
            FileChannel.open(
                folder.resolve("synced"), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        Crew crew = new Crew()) {
      while (file.position() < FILE_BYTES) {
        append(file, batch);
      }
      file.force(true);
      crew.start(
          () -> {
            for (long at = 0; !crew.isOver(); at = (at + batch.capacity()) % FILE_BYTES) {
              append(file.position(at), batch);
              file.force(false);
              messages.add(producers);
            }
          });
      return crew.rate(schedule, messages::get);
    }
  }

  private static void append(FileChannel file, ByteBuffer batch) throws IOException {
    batch.clear();
    while (batch.hasRemaining()) {
      file.write(batch);
    }
  }
}
