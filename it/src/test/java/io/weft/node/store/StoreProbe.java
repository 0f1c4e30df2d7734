package io.weft.node.store;

import io.weft.core.codec.Decoder;

/** Shows tests what a store has journalled. */
public final class StoreProbe {
  private StoreProbe() {}

  /** Decodes an entry or its outline, or returns null if it is a message. */
  public static Entry read(byte[] bytes, int offset, int length) {
    Decoder in = new Decoder(bytes).wrap(bytes, offset, length);
    return in.getByte() == Store.MESSAGE ? null : Entry.CODEC.read(in);
  }
}
