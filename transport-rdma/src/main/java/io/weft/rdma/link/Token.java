package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import java.security.SecureRandom;
import java.util.Arrays;

/** 128 random bits that tie one RDMA connect to the hello that was given them. */
record Token(long high, long low) {
  private static final int SIZE = 2 * Long.BYTES;
  private static final SecureRandom RANDOM = new SecureRandom();

  static Token random() {
    return new Token(RANDOM.nextLong(), RANDOM.nextLong());
  }

  /** Reads a connect's private data, which may be of any length. */
  static Token decode(byte[] privateData) {
    Decoder in = new Decoder(Arrays.copyOf(privateData, SIZE));
    return new Token(in.getLong(), in.getLong());
  }

  byte[] encode() {
    return new Encoder(SIZE).putLong(high).putLong(low).toArray();
  }
}
