package io.weft.core.message;

import io.weft.core.codec.Decoder;

/** Finds the parts of a message that lie between its fixed header and its body. */
public final class Sections {
  private Sections() {}

  /** Points a decoder at the destination. It ends where the body starts. */
  public static Decoder atDestination(Decoder in, byte[] bytes, int offset) {
    return in.wrap(
        bytes, offset + Envelope.SIZE, Envelope.bodyOffset(bytes, offset) - Envelope.SIZE);
  }

  static Decoder atCorrelationId(Decoder in, byte[] bytes, int offset) {
    Address.skip(atDestination(in, bytes, offset));
    if (in.getBoolean()) {
      Address.skip(in);
    }
    return in;
  }

  static Decoder atType(Decoder in, byte[] bytes, int offset) {
    Values.skip(atCorrelationId(in, bytes, offset));
    return in;
  }

  /** Points a decoder at the first property. It ends after the last. */
  public static Decoder atProperties(Decoder in, byte[] bytes, int offset) {
    atType(in, bytes, offset).skipString();
    return in;
  }

  /** Moves on to the value of a property, and tells whether there is one of that name. */
  public static boolean findProperty(Decoder properties, String name) {
    while (properties.remaining() > 0) {
      if (properties.stringEquals(name)) {
        return true;
      }
      Values.skip(properties);
    }
    return false;
  }
}
