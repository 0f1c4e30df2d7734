package io.weft.core.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.ring.LogRecord;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingView;
import io.weft.core.transport.SealedRecords;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FeedTest {
  private static final int RING = 1024;
  private static final int LARGEST = 3 * RING;

  @Property(tries = 300, seed = "1")
  void everyRecordComesOnceAndInOrderWhateverTheViewAndTheTiming(
      @ForAll long seed, @ForAll boolean viewed) throws IOException {
    Random random = new Random(seed);
    Log log = new Log(random);
    Feed feed = new Feed(log, 0, RING, 64 << random.nextInt(7), LARGEST);
    if (viewed) {
      feed.use(log);
      feed.unsealWith(new NoticeSeal(log.seal.key()));
    }
    int total = 60;
    int received = 0;
    for (int step = 0; received < total; step++) {
      assertThat(step).as("steps without finishing").isLessThan(100_000);
      int action = random.nextInt(8);
      if (action == 0 && log.records.size() < total) {
        log.append(random.nextInt(random.nextInt(10) == 0 ? LARGEST : 100));
      } else if (action == 1) {
        log.push(feed);
      } else if (action == 2) {
        log.noticeOverLink(feed);
      } else if (feed.peek() >= 0) {
        int at = feed.peek();
        byte[] record = log.records.get(received++);
        assertThat(Arrays.copyOfRange(feed.bytes(), at, at + LogRecord.HEADER))
            .isEqualTo(Arrays.copyOf(record, LogRecord.HEADER));
        assertThat(feed.message())
            .isEqualTo(Arrays.copyOfRange(record, LogRecord.HEADER, record.length));
        feed.advance();
      }
    }
    assertThat(feed.peek()).isNegative();
    assertThat(feed.position()).isEqualTo(log.all.size());
  }

  @Test
  void bytesThatWereNotAskedForAreMalformed() {
    Feed feed = new Feed((keep, from, until) -> {}, 0, RING, RING, LARGEST);
    assertThatThrownBy(() -> feed.onLog(8, 0, new byte[8], 0, 8))
        .isInstanceOf(MalformedException.class);
  }

  /**
   * A node's log, with a view that is late, forges heads, tears reads, and loses or damages
   * notices.
   */
  private static final class Log implements Feed.Fetcher, RingView, Announcer {
    final NoticeSeal seal = NoticeSeal.withNewKey();
    private final ArrayDeque<SealedRecords> multicast = new ArrayDeque<>();
    private int told;
    final List<byte[]> records = new ArrayList<>();
    final Encoder all = new Encoder(RING);
    private final Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + RING));
    private final Random random;
    private long kept;
    private long pushed;
    private long pushUntil;

    Log(Random random) {
      this.random = random;
    }

    void append(int length) {
      byte[] record = new byte[LogRecord.HEADER + length];
      random.nextBytes(record);
      LogRecord.writeHeader(record, length, all.size(), records.size(), 0, 0);
      LogRecord.seal(new CRC32C(), record, record, LogRecord.HEADER);
      for (int done = 0; done < record.length; done += RING) {
        ring.write(all.size() + (long) done, record, done, Math.min(RING, record.length - done));
      }
      all.putRaw(record, 0, record.length);
      records.add(record);
      seal.announce(List.of(this), ring, (long) all.size() - record.length, all.size());
    }

    void noticeOverLink(Feed feed) {
      feed.onNotice(all.size(), all.array(), told, all.size() - told);
      told = all.size();
    }

    @Override
    public void announce(long head) {}

    @Override
    public void announce(SealedRecords sealed) {
      int fate = random.nextInt(6);
      if (fate == 0) {
        sealed.bytes()[random.nextInt(sealed.bytes().length)]++;
      }
      if (fate != 1) {
        multicast.add(sealed);
      }
    }

    @Override
    public int room() {
      return RING / 2;
    }

    @Override
    public boolean isLossy() {
      return true;
    }

    @Override
    public SealedRecords takeSealed() {
      return multicast.poll();
    }

    void push(Feed feed) {
      long due = Math.min(pushUntil, all.size()) - pushed;
      if (due > 0) {
        int length = 1 + random.nextInt((int) due);
        feed.onLog(all.size(), pushed, all.array(), (int) pushed, length);
        pushed += length;
      }
    }

    @Override
    public void fetch(long keep, long from, long until) {
      assertThat(keep).isBetween(kept, (long) all.size());
      assertThat(until == 0 || from >= keep).isTrue();
      kept = keep;
      pushed = Math.max(pushed, Math.max(keep, from));
      pushUntil = Math.max(pushUntil, until);
    }

    @Override
    public long head() {
      return switch (random.nextInt(20)) {
        case 0 -> all.size() + (1L << random.nextInt(14));
        case 1, 2, 3 -> 0;
        default -> all.size();
      };
    }

    @Override
    public int read(long position, ByteBuffer into) {
      assertThat(into.remaining()).isBetween(1, RING);
      byte[] bytes = new byte[random.nextInt(into.remaining() + 1)];
      ring.read(position, bytes, 0, bytes.length);
      if (bytes.length > 0 && random.nextInt(10) == 0) {
        bytes[random.nextInt(bytes.length)]++;
      }
      into.put(bytes);
      return bytes.length;
    }

    @Override
    public void forgetHead() {}

    @Override
    public boolean hearsNotices() {
      return true;
    }

    @Override
    public void close() {}
  }
}
