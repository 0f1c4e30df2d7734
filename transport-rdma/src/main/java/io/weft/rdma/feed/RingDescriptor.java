package io.weft.rdma.feed;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.io.IOException;

/**
 * What a client needs to read a ring.
 *
 * @param series the series of its notices, or 0 if they come over the link
 * @param port the UDP port of its notices, or 0 if they come by the fabric's own multicast
 * @param address the address of the ring's data, in the node's memory
 */
record RingDescriptor(
    long incarnation, long series, int port, long address, int key, int capacity) {

  /** Whether the node multicasts notices for it. */
  boolean announced() {
    return series != 0;
  }

  byte[] encode() {
    return new Encoder(64)
        .putLong(incarnation)
        .putLong(series)
        .putInt(port)
        .putLong(address)
        .putInt(key)
        .putInt(capacity)
        .toArray();
  }

  static RingDescriptor decode(byte[] bytes) throws IOException {
    try {
      Decoder in = new Decoder(bytes);
      RingDescriptor found =
          new RingDescriptor(
              in.getLong(), in.getLong(), in.getInt(), in.getLong(), in.getInt(), in.getInt());
      if (in.remaining() > 0 || found.capacity <= 0 || Integer.bitCount(found.capacity) != 1) {
        throw new MalformedException("it names no ring");
      }
      if (found.port < 0 || found.port > 0xFFFF) {
        throw new MalformedException("it names the port " + found.port);
      }
      return found;
    } catch (MalformedException e) {
      throw new IOException("The node's ring descriptor is malformed: " + e.getMessage(), e);
    }
  }
}
