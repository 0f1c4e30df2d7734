package io.weft.core.message;

import io.weft.core.codec.Encoder;

/** Something that can append itself as one message. */
public interface Encodable {
  void encode(Encoder out);
}
