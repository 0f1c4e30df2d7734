package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.SendFrame;
import io.weft.core.transport.FakeLink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class UnconfirmedSendsTest {
  @Property(tries = 100, seed = "7")
  void itGivesBackExactlyTheSendsAfterTheLastConfirmation(@ForAll long seed) {
    Random random = new Random(seed);
    UnconfirmedSends unconfirmed = new UnconfirmedSends(new ClientMemory(1 << 30));
    List<UnconfirmedSends.Send> model = new ArrayList<>();
    for (long sequence = 1; sequence <= 500; sequence++) {
      UnconfirmedSends.Send send =
          new UnconfirmedSends.Send(random.nextInt(4), message(random, sequence), null);
      model.add(send);
      byte[] bytes = send.message();
      if (random.nextInt(20) == 0) {
        int head = Envelope.bodyOffset(bytes, 0);
        unconfirmed.addLarge(
            send.flags(),
            Arrays.copyOf(bytes, head),
            ByteBuffer.wrap(bytes, head, bytes.length - head));
      } else {
        unconfirmed.add(send.flags(), bytes, 0, bytes.length);
      }
      if (random.nextInt(30) == 0) {
        long safe = sequence - random.nextInt(20);
        unconfirmed.dropUpTo(safe);
        unconfirmed.trim();
        model.removeIf(each -> each.sequence() <= safe);
      }
      assertThat(unconfirmed.isEmpty()).isEqualTo(model.isEmpty());
      assertThat(unconfirmed.bytes() == 0).isEqualTo(model.isEmpty());
    }

    List<UnconfirmedSends.Send> left = unconfirmed.takeAll();

    assertThat(left).hasSameSizeAs(model);
    for (int i = 0; i < left.size(); i++) {
      assertThat(left.get(i).flags()).isEqualTo(model.get(i).flags());
      ByteBuffer whole = ByteBuffer.allocate((int) left.get(i).length()).put(left.get(i).message());
      if (left.get(i).body() != null) {
        whole.put(left.get(i).body());
      }
      assertThat(whole.array()).isEqualTo(model.get(i).message());
    }
  }

  @Property(tries = 100, seed = "7")
  void framesThatAreLentReachTheLinkAsIfTheyHadBeenCopied(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<UnconfirmedSends> sessions =
        Stream.generate(() -> new UnconfirmedSends(new ClientMemory(1 << 30)))
            .limit(1 + random.nextInt(3))
            .toList();
    FakeLink link = new FakeLink(most -> random.nextInt(3) == 0 ? 0 : random.nextInt(most + 1));
    FrameWriter lending = new FrameWriter();
    FrameWriter copying = new FrameWriter();
    for (long sequence = 1; sequence <= 300; sequence++) {
      UnconfirmedSends session = sessions.get(random.nextInt(sessions.size()));
      byte[] message = message(random, sequence);
      SendFrame.begin(session.begin(), 1, 2, 0).putRaw(message, 0, message.length);
      if (random.nextInt(20) == 0) {
        session.drop();
        continue;
      }
      session.keepAndLend(lending);
      SendFrame.begin(copying, 1, 2, 0).putRaw(message, 0, message.length);
      copying.end();
      assertThat(session.list())
          .last()
          .extracting(UnconfirmedSends.Send::sequence)
          .isEqualTo(sequence);
      if (random.nextInt(15) == 0) {
        List.of(lending, copying).forEach(writer -> AckFrame.write(writer, 1, 2, 3));
      }
      if (random.nextInt(4) == 0) {
        lending.flush(link);
      }
      if (lending.isEmpty()) {
        session.dropUpTo(sequence);
        assertThat(session.bytes()).isZero();
      }
    }
    while (!lending.isEmpty()) {
      lending.flush(link);
    }
    FakeLink plain = new FakeLink();
    copying.flush(plain);

    assertThat(Arrays.mismatch(link.peer().takeArrived(), plain.peer().takeArrived())).isNegative();
  }

  @Property(tries = 20, seed = "7")
  void aStreamIsOfferedFromWhereItWasEncodedAndSoIsCopiedOnlyByTheLink(@ForAll long seed)
      throws IOException {
    UnconfirmedSends session = new UnconfirmedSends(new ClientMemory(1 << 30));
    Set<Object> encodedIn = Collections.newSetFromMap(new IdentityHashMap<>());
    FakeLink link =
        new FakeLink() {
          @Override
          @SuppressWarnings("ByteBufferBackingArray")
          public int offer(ByteBuffer bytes) throws IOException {
            assertThat(encodedIn.contains(bytes.array())).isTrue();
            return super.offer(bytes);
          }
        };
    FrameWriter writer = new FrameWriter();
    int length = 1 << new Random(seed).nextInt(18);
    for (long sequence = 1; session.bytes() < 1 << 20; sequence++) {
      Encoder out = SendFrame.begin(session.begin(), 1, 2, 0);
      new MessageWriter(out, BodyType.BYTES, new Address(Address.Kind.QUEUE, "q"))
          .id(1, sequence)
          .body()
          .reserve(length);
      encodedIn.add(out.array());
      session.keepAndLend(writer);
      // Lone messages, and then batches, once the blocks have grown.
      if (session.bytes() < 1 << 17 || writer.pending() > 32 * 1024) {
        assertThat(writer.flush(link)).isGreaterThan(length);
      }
    }
  }

  private static byte[] message(Random random, long sequence) {
    byte[] body = new byte[random.nextInt(1 << random.nextInt(17))];
    random.nextBytes(body);
    return new MessageWriter(new Encoder(0), BodyType.BYTES, new Address(Address.Kind.QUEUE, "q"))
        .id(1, sequence)
        .body()
        .putRaw(body, 0, body.length)
        .toArray();
  }
}
