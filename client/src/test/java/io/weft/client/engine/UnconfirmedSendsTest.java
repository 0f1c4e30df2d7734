package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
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
