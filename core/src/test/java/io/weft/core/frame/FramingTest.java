package io.weft.core.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
  @Property(tries = 100, seed = "1")
  void framesComeOutAsTheyWentInHoweverTheLinkCutsThem(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Pipe pipe = new Pipe(random);
    FrameWriter writer = new FrameWriter();
    FrameReader reader = new FrameReader();
    ArrayDeque<byte[]> expected = new ArrayDeque<>();
    for (int left = 40; left > 0 || !expected.isEmpty(); ) {
      if (left > 0 && random.nextBoolean()) {
        byte[] body = new byte[random.nextInt(1 << random.nextInt(18))];
        random.nextBytes(body);
        writer.begin(FrameKind.LOG).putRaw(body, 0, body.length);
        // A frame that is begun and not ended must leave no trace.
        if (random.nextInt(5) > 0) {
          writer.end();
          expected.add(body);
          left--;
        }
      }
      writer.flush(pipe);
      reader.poll(pipe);
      for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
        Decoder body = reader.body();
        assertThat(kind).isEqualTo(FrameKind.LOG);
        assertThat(ByteBuffer.wrap(body.array(), body.position(), body.remaining()))
            .isEqualTo(ByteBuffer.wrap(expected.remove()));
      }
      if (random.nextBoolean()) {
        writer.trim();
        reader.trim();
      }
    }
    assertThat(writer.pending()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1, FrameReader.OVERHEAD + 1, Integer.MAX_VALUE})
  void aLengthOutsideTheLimitsIsMalformed(int length) throws IOException {
    Pipe pipe = new Pipe(new Random(1));
    pipe.bytes.putInt(length);
    FrameReader reader = new FrameReader();
    while (pipe.taken < Integer.BYTES) {
      reader.poll(pipe);
    }
    assertThatThrownBy(reader::next).isInstanceOf(MalformedException.class);
  }

  /** Gives back what it is offered, a random amount at a time. */
  private static final class Pipe implements Link {
    final Encoder bytes = new Encoder(64);
    int taken;
    private final Random random;

    Pipe(Random random) {
      this.random = random;
    }

    private int upTo(int most) {
      return Math.min(most, random.nextInt(1 << random.nextInt(17)));
    }

    @Override
    public int offer(ByteBuffer from) {
      int count = upTo(from.remaining());
      int offset = bytes.reserve(count);
      from.get(bytes.array(), offset, count);
      return count;
    }

    @Override
    public int poll(ByteBuffer into) {
      int count = upTo(Math.min(into.remaining(), bytes.size() - taken));
      into.put(bytes.array(), taken, count);
      taken += count;
      return count;
    }

    @Override
    public String scheme() {
      return "pipe";
    }

    @Override
    public void attach(Bell bell) {}

    @Override
    public void arm(boolean forCredit) {}

    @Override
    public void disarm() {}

    @Override
    public void close() {}
  }
}
