package io.weft.core.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
  private static final int CAPACITY = 64;

  @Property(seed = "1", tries = 300)
  void bytesAreReadBackFromAnyPositionAndLeaveTheHeadAlone(
      @ForAll @LongRange(max = 1L << 60) long position,
      @ForAll @Size(max = CAPACITY) byte[] bytes) {
    Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + CAPACITY));
    byte[] read = new byte[bytes.length];
    ring.publish(position);

    ring.write(position, bytes, 0, bytes.length);
    ring.read(position + CAPACITY, read, 0, read.length);

    assertThat(read).isEqualTo(bytes);
    assertThat(ring.head()).isEqualTo(position);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 100})
  void aCapacityMustBeAPowerOfTwo(int capacity) {
    assertThatThrownBy(() -> new Ring(1, Region.allocate(Ring.DATA_OFFSET + capacity)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Property(seed = "2", tries = 50)
  void aRecordKeepsItsFieldsAndNoticesAnyFlippedBit(@ForAll @Size(max = 40) byte[] message) {
    CRC32C crc = new CRC32C();
    byte[] header = new byte[LogRecord.HEADER];
    LogRecord.writeHeader(header, message.length, 11, 12, 13, 14);
    LogRecord.seal(crc, header, message, 0);
    Encoder out = new Encoder(0).putByte(0).putRaw(header, 0, header.length);
    byte[] bytes = out.putRaw(message, 0, message.length).toArray();

    assertThat(LogRecord.isIntact(crc, bytes, 1)).isTrue();
    assertThat(LogRecord.length(bytes, 1)).isEqualTo(bytes.length - 1);
    assertThat(LogRecord.position(bytes, 1)).isEqualTo(11);
    assertThat(LogRecord.number(bytes, 1)).isEqualTo(12);
    assertThat(LogRecord.accepted(bytes, 1)).isEqualTo(13);
    assertThat(LogRecord.origin(bytes, 1)).isEqualTo(14);
    for (int bit = 8; bit < 8 * bytes.length; bit++) {
      byte[] torn = bytes.clone();
      torn[bit / 8] ^= (byte) (1 << bit % 8);
      assertThat(LogRecord.length(torn, 1) == bytes.length - 1 && LogRecord.isIntact(crc, torn, 1))
          .isFalse();
    }
  }

  @Test
  void aRegionIsFreedByItsLastUserAndCannotBeRevived() {
    AtomicInteger frees = new AtomicInteger();
    Region region = new Region(ByteBuffer.allocateDirect(8), null, frees::incrementAndGet);

    region.retain().release();
    assertThat(frees).hasValue(0);
    region.release();

    assertThat(frees).hasValue(1);
    assertThatThrownBy(region::retain).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void privateMemoryStartsOnACacheLine() {
    ByteBuffer buffer = Region.allocate(100).buffer();

    assertThat(buffer.capacity()).isEqualTo(100);
    assertThat(buffer.alignmentOffset(0, 64)).isZero();
  }
}
