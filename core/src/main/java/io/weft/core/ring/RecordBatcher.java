package io.weft.core.ring;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Gathers small records that follow each other in one ring, and writes them together. A checksum is
 * a chain of steps that each wait for the last, so a processor does several far quicker side by
 * side than one for each message. The writers of one thread share it.
 */
public final class RecordBatcher {
  static final int CAPACITY = 8 * 1024;

  private final CRC32C crc = new CRC32C();
  private final byte[] records = new byte[CAPACITY];
  private @Nullable RingBytes ring;
  private int size;

  /** Writes a record's sealed header to a scratch array, which is good until the next call. */
  byte[] sealHeader(
      byte[] message,
      int offset,
      int length,
      long position,
      long number,
      long accepted,
      long origin) {
    flush();
    LogRecord.writeHeader(records, length, position, number, accepted, origin);
    LogRecord.seal(crc, records, message, offset);
    return records;
  }

  /** Adds a record of up to {@link #CAPACITY}, which reaches the ring by the next flush. */
  void add(
      RingBytes to,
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

  public void flush() {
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
