package io.weft.core.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.transport.FakeLink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramingTest {
  @Property(tries = 100, seed = "1")
  void framesComeOutAsTheyWentInHoweverTheLinkCutsThem(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    FakeLink pipe = choppy(random);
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
      reader.poll(pipe.peer());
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

  @Property(tries = 30, seed = "2")
  void parcelsArriveWholeAndInOrderAmongOtherFrames(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Ends ends = new Ends(choppy(random));
    List<ByteBuffer> sent = new ArrayList<>();
    int frames = 0;
    while (sent.size() < 4
        || !ends.writer.isEmpty()
        || ends.whole.size() < 4
        || ends.small < frames) {
      if (sent.size() < 4 && random.nextInt(20) == 0) {
        byte[] message =
            new byte[FrameWriter.MIN_LARGE_MESSAGE + random.nextInt(1 << random.nextInt(22))];
        random.nextBytes(message);
        sent.add(ByteBuffer.wrap(message));
        ends.send(message);
      } else if (sent.size() < 4 && random.nextBoolean()) {
        ConfirmFrame.write(ends.writer, frames++, 0);
      }
      ends.step();
    }
    assertThat(ends.whole).isEqualTo(sent);
    assertThat(ends.told).isEqualTo(4);
  }

  @Test
  void aSmallFrameWaitsForNoMoreThanAPieceOfALargeMessage() throws IOException {
    Ends ends = new Ends(choppy(new Random(1)));
    ends.send(new byte[8 << 20]);
    for (int frames = 1; frames <= 8; frames++) {
      int before = ends.pipe.peer().unread();
      ConfirmFrame.write(ends.writer, frames - 1, 0);
      ends.writer.flush(ends.pipe);
      while (ends.writer.pending() > 0) {
        ends.writer.flush(ends.pipe);
      }
      assertThat(ends.pipe.peer().unread() - before).isLessThan(600_000);
    }
    assertThat(ends.told).isZero();
  }

  @Test
  void aPieceBeyondItsParcelIsMalformed() {
    LargeMessageAssembler largeMessages = new LargeMessageAssembler(byte[]::new);
    assertThatThrownBy(() -> largeMessages.onFragment(new Decoder(new byte[1])))
        .isInstanceOf(MalformedException.class);
    largeMessages.expect(10, whole -> {});
    assertThatThrownBy(() -> largeMessages.onFragment(new Decoder(new byte[11])))
        .isInstanceOf(MalformedException.class);
  }

  /** A writer and a reader of large messages and of numbered small frames. */
  private static final class Ends {
    final FrameWriter writer = new FrameWriter();
    final List<ByteBuffer> whole = new ArrayList<>();
    final FakeLink pipe;
    int small;
    int told;
    private final FrameReader reader = new FrameReader();
    private final LargeMessageAssembler largeMessages = new LargeMessageAssembler(byte[]::new);

    Ends(FakeLink pipe) {
      this.pipe = pipe;
    }

    void send(byte[] message) {
      writer.begin(FrameKind.LARGE_MESSAGE).putInt(message.length);
      int head = message.length % 100;
      writer.endLargeMessage(
          ByteBuffer.wrap(message, 0, head),
          ByteBuffer.wrap(message, head, message.length - head),
          () -> told++);
    }

    void step() throws IOException {
      writer.flush(pipe);
      writer.trim();
      reader.poll(pipe.peer());
      for (FrameKind kind = reader.next(); kind != null; kind = reader.next()) {
        switch (kind) {
          case LARGE_MESSAGE ->
              largeMessages.expect(
                  LargeMessageAssembler.readLength(reader.body(), 8 << 20),
                  bytes -> whole.add(ByteBuffer.wrap(bytes)));
          case FRAGMENT -> largeMessages.onFragment(reader.body());
          default -> assertThat(reader.body().getInt()).isEqualTo(small++);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1, FrameReader.OVERHEAD + 1, Integer.MAX_VALUE})
  void aLengthOutsideTheLimitsIsMalformed(int length) throws IOException {
    FakeLink pipe = choppy(new Random(1));
    ByteBuffer prefix = ByteBuffer.wrap(new Encoder(4).putInt(length).toArray());
    FrameReader reader = new FrameReader();
    while (prefix.hasRemaining() || pipe.peer().unread() > 0) {
      pipe.offer(prefix);
      reader.poll(pipe.peer());
    }
    assertThatThrownBy(reader::next).isInstanceOf(MalformedException.class);
  }

  /** A link that moves bytes in pieces of any size. */
  private static FakeLink choppy(Random random) {
    return new FakeLink(most -> Math.min(most, random.nextInt(1 << random.nextInt(17))));
  }
}
