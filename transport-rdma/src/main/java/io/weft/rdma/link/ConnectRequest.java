package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import java.util.Arrays;

/**
 * The private data of a connect, which the fabric may pad with zeros.
 *
 * <pre>
 * long, long  the token
 * byte        1 for {@link LinkShape#GROWING}
 * </pre>
 */
record ConnectRequest(Token token, LinkShape shape) {
  private static final int SIZE = 2 * Long.BYTES + 1;

  static ConnectRequest decode(byte[] privateData) {
    Decoder in = new Decoder(Arrays.copyOf(privateData, SIZE));
    return new ConnectRequest(
        Token.read(in), in.getByte() == 0 ? LinkShape.FIXED : LinkShape.GROWING);
  }

  byte[] encode() {
    return token.write(new Encoder(SIZE)).putBoolean(shape == LinkShape.GROWING).toArray();
  }
}
