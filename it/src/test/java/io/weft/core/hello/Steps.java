package io.weft.core.hello;

import io.weft.core.codec.Decoder;

/** Lets a fuzzer reach the hello's parser. */
public final class Steps {
  private Steps() {}

  public static void decode(byte[] step) {
    HandshakeMessage.decode(new Decoder(step));
  }
}
