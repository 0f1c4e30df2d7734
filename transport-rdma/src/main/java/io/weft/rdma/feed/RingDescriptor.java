package io.weft.rdma.feed;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.io.IOException;

/**
 * What a client needs to read a ring.
 *
 * @param address of the log's bytes, in the node's memory
 * @param announced whether the node multicasts notices for it
 */
record RingDescriptor(
    long incarnation, long ring, long address, int key, int capacity, boolean announced) {

  byte[] encode() {
    return new Encoder(64)
        .putLong(incarnation)
        .putLong(ring)
        .putLong(address)
        .putInt(key)
        .putInt(capacity)
        .putBoolean(announced)
        .toArray();
  }

  static RingDescriptor decode(byte[] bytes) throws IOException {
    try {
      Decoder in = new Decoder(bytes);
      RingDescriptor found =
          new RingDescriptor(
              in.getLong(), in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getBoolean());
      if (in.remaining() > 0 || found.capacity <= 0 || Integer.bitCount(found.capacity) != 1) {
        throw new MalformedException("it names no ring");
      }
      return found;
    } catch (MalformedException e) {
      throw new IOException("The node's ring descriptor is malformed: " + e.getMessage(), e);
    }
  }
}
