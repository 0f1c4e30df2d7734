package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.Stream;

/** 128 random bits that tie one RDMA connect to the hello that was given them. */
record Token(long high, long low) {
  private static final SecureRandom RANDOM = new SecureRandom();

  static List<Token> random(int count) {
    return Stream.generate(() -> new Token(RANDOM.nextLong(), RANDOM.nextLong()))
        .limit(count)
        .toList();
  }

  static Token read(Decoder in) {
    return new Token(in.getLong(), in.getLong());
  }

  Encoder write(Encoder out) {
    return out.putLong(high).putLong(low);
  }
}
