package io.weft.core.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class UserStampTest {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");

  /** The seed decides all but the user, who is the first property unless null. */
  private static byte[] message(long seed, String user) {
    Random random = new Random(seed);
    MessageWriter writer =
        new MessageWriter(
            new Encoder(0),
            BodyType.BYTES,
            QUEUE,
            random.nextBoolean() ? QUEUE : null,
            random.nextBoolean() ? "c".repeat(random.nextInt(300)) : null,
            random.nextBoolean() ? "type" : null);
    if (user != null) {
      writer.property(PropertyNames.USER_ID, user);
    }
    for (int left = random.nextInt(4); left > 0; left--) {
      writer.property(random.nextBoolean() ? PropertyNames.USER_ID : "n", "forged");
    }
    byte[] body = new byte[random.nextInt(100)];
    random.nextBytes(body);
    return writer.body().putRaw(body, 0, body.length).toArray();
  }

  @Test
  void aStampedMessageIsOneThatWasWrittenWithTheUserFirstWhereverItWasCopiedFrom() {
    for (int seed = 0; seed < 300; seed++) {
      String user = (seed % 2 == 0 ? "a" : "\uD83D\uDE00").repeat(1 + seed % 128);
      UserStamp stamp = UserStamp.of(user);
      byte[] sent = message(seed, null);
      byte[] apart = new byte[sent.length + stamp.size()];
      byte[] atStart = Arrays.copyOf(sent, apart.length);
      byte[] atEnd = new byte[apart.length];
      System.arraycopy(sent, 0, atEnd, stamp.size(), sent.length);

      stamp.copy(atEnd, stamp.size(), sent.length, apart);
      stamp.copy(atStart, 0, sent.length, atStart);
      stamp.copy(atEnd, stamp.size(), sent.length, atEnd);

      assertThat(message(seed, user)).isEqualTo(apart).isEqualTo(atStart).isEqualTo(atEnd);
      assertThat(stamp.size()).isLessThanOrEqualTo(UserStamp.LARGEST);
      assertThat(new MessageView().wrap(apart, 0, apart.length).property(PropertyNames.USER_ID))
          .isEqualTo(user);
    }
  }

  @Test
  void aMessageWhoseHeadersAreCutShortTakesNoStamp() {
    byte[] cut = message(1, null);
    Bytes.putInt(cut, Envelope.BODY_OFFSET, Envelope.SIZE + 2);

    assertThat(UserStamp.of("ann").fits(message(1, null), 0)).isTrue();
    assertThat(UserStamp.of("ann").fits(cut, 0)).isFalse();
    assertThat(UserStamp.NONE.fits(cut, 0)).isTrue();
  }
}
