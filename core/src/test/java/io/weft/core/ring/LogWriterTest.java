package io.weft.core.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A log with no node around it. */
class LogWriterTest {
  private static final int CAPACITY = 4096;

  private final Encoder evicted = new Encoder(0);
  private final LogWriter log =
      new LogWriter(
          new Ring(1, Region.allocate(Ring.DATA_OFFSET + CAPACITY)),
          new RecordBatcher(),
          this::keep);

  private void keep(long page) {
    assertThat(page).isEqualTo(evicted.size());
    copy(page, log.pageSize());
  }

  private void copy(long position, int length) {
    int offset = evicted.reserve(length);
    log.read(position, evicted.array(), offset, length);
  }

  @Property(tries = 100, seed = "1")
  void thePagesThatLeaveAndTheRingTogetherHoldEveryRecordWhole(@ForAll long seed) {
    new LogWriterTest().check(new Random(seed));
  }

  private void check(Random random) {
    List<byte[]> messages = new ArrayList<>();
    for (int i = 0; i < 80; i++) {
      byte[] message = new byte[random.nextInt(random.nextInt(10) == 0 ? 3 * CAPACITY : 200)];
      random.nextBytes(message);
      messages.add(message);
      log.append(message, 0, message.length, i, 7);
    }
    assertThat(log.tail()).isEqualTo(evicted.size());
    copy(log.tail(), (int) (log.head() - log.tail()));

    byte[] all = evicted.toArray();
    int at = 0;
    for (int i = 0; i < messages.size(); at += LogRecord.length(all, at), i++) {
      assertThat(LogRecord.isIntact(new CRC32C(), all, at)).isTrue();
      assertThat(LogRecord.position(all, at)).isEqualTo(at);
      assertThat(LogRecord.number(all, at)).isEqualTo(i);
      assertThat(Arrays.copyOfRange(all, at + LogRecord.HEADER, at + LogRecord.length(all, at)))
          .isEqualTo(messages.get(i));
    }
    assertThat(at).isEqualTo(log.head());
  }
}
