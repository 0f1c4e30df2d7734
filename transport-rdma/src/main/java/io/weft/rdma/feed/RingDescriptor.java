package io.weft.rdma.feed;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.GroupRange;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;

/**
 * What a client needs to read a ring.
 *
 * @param series the series of its notices, or 0 if they come over the link
 * @param port the UDP port of its notices, or 0 if they come by the fabric's own multicast
 * @param group the multicast group of its notices
 * @param address the address of the ring's data, in the node's memory
 */
record RingDescriptor(
    long incarnation, long series, int port, int group, long address, int key, int capacity) {

  /** Whether the node multicasts notices for it. */
  boolean announced() {
    return series != 0;
  }

  byte[] encode() {
    Encoder out =
        new Encoder(64)
            .putLong(incarnation)
            .putLong(series)
            .putInt(port)
            .putLong(address)
            .putInt(key)
            .putInt(capacity);
    // A client of an earlier release knows only the usual groups, and refuses a longer descriptor.
    return (group == usualGroup(incarnation, series, port) ? out : out.putInt(group)).toArray();
  }

  private static int usualGroup(long incarnation, long series, int port) {
    return Notice.groupOf(
        Settings.DEFAULTS.get(NodeSettings.NOTICE_GROUPS), incarnation, series, port);
  }

  static RingDescriptor decode(byte[] bytes) throws IOException {
    try {
      Decoder in = new Decoder(bytes);
      long incarnation = in.getLong();
      long series = in.getLong();
      int port = in.getInt();
      long address = in.getLong();
      int key = in.getInt();
      int capacity = in.getInt();
      int group = in.remaining() > 0 ? in.getInt() : usualGroup(incarnation, series, port);
      RingDescriptor found =
          new RingDescriptor(incarnation, series, port, group, address, key, capacity);
      if (!GroupRange.isGroup(group)) {
        throw new MalformedException("it names no multicast group");
      }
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
