package io.weft.bench.floor;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.measure.Crew;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpinningRingTest {
  private static final int CAPACITY = 4096;
  private static final int RECORDS = 500;

  @Test
  void recordsOfManySizesArriveWholeThoughTheRingWrapsAndFills(@TempDir Path folder)
      throws Exception {
    SpinningRing writer = new SpinningRing(folder.resolve("ring"), CAPACITY);
    SpinningRing reader = new SpinningRing(folder.resolve("ring"), CAPACITY);
    try (Crew crew = new Crew()) {
      crew.start(
          () -> {
            for (int number = 0; number < RECORDS; number++) {
              byte[] record = record(number);
              int half = record.length / 2;
              writer.write(record, half, ByteBuffer.wrap(record, half, record.length - half));
            }
            writer.publish();
          });

      for (int number = 0; number < RECORDS; number++) {
        assertThat(reader.read()).isEqualTo(record(number));
      }
      crew.awaitAll();
    }
  }

  private static byte[] record(int number) {
    Random random = new Random(number);
    byte[] record = new byte[random.nextInt(CAPACITY / 3 - 16)];
    random.nextBytes(record);
    return record;
  }
}
