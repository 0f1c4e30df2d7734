package io.weft.node.topic;

import io.weft.core.ring.LogRecord;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Gathers small records that follow each other in one ring, and writes them together. A checksum is
 * a chain of steps that each wait for the last, so a processor does several far quicker side by
 * side than one for each message. For the node's thread.
 */
final class RecordBatcher {
  static final int CAPACITY = 8 * 1024;

  private final CRC32C crc = new CRC32C();
  private final byte[] records = new byte[CAPACITY];
  private @Nullable LazyRing ring;
  private int size;

  /** Adds a record of up to {@link #CAPACITY}, which reaches the ring by the next flush. */
  void add(
      LazyRing to,
      byte[] message,
      int offset,
      int length,
      long position,
      long number,
      long accepted,
      long origin) {
    if (to != ring || LogRecord.HEADER + length > CAPACITY - size) {
      flush();
      ring = to;
    }
    LogRecord.writeHeader(records, size, length, position, number, accepted, origin);
    System.arraycopy(message, offset, records, size + LogRecord.HEADER, length);
    size += LogRecord.HEADER + length;
  }

  void flush() {
    if (ring != null) {
      for (int at = 0; at < size; at += LogRecord.length(records, at)) {
        LogRecord.seal(crc, records, at);
      }
      ring.write(LogRecord.position(records, 0), records, 0, size);
      ring = null;
      size = 0;
    }
  }
}
