package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * The layout of a record that starts at {@code at} in an array.
 *
 * <pre>
 * 0                 4               8        12      16     20   28
 * header checksum | body checksum | length | holds | slot | id | body
 *
 *            holds       slot                       id           body
 * entry      1 or more   holds before it in file    its first    its bytes
 * releases   0           0                          0            ids
 * batch      -1          bytes of the whole batch   its offset   none
 * position   -2          0                          0            term, index
 * </pre>
 *
 * <p>The header's checksum is salted with the journal's identity, so that a message which contains
 * another journal is never taken for records of this one.
 */
final class RecordLayout {
  static final int HEADER = 28;
  static final int RELEASES = 0;
  static final int BATCH = -1;
  static final int POSITION = -2;

  private RecordLayout() {}

  /** Writes a header, but for its checksums and slot. */
  static void begin(byte[] bytes, int at, int length, int holds, long id) {
    Bytes.putInt(bytes, at + 8, length);
    Bytes.putInt(bytes, at + 12, holds);
    Bytes.putLong(bytes, at + 20, id);
  }

  static void sealBody(byte[] bytes, int at, Checksum ofBody) {
    Bytes.putInt(bytes, at + 4, (int) ofBody.getValue());
  }

  static void sealHeader(byte[] bytes, int at, int slot, long identity) {
    sealHeader(bytes, at, slot, identity, new CRC32C());
  }

  /** Seals a header with the caller's {@code crc}, so that sealing many allocates nothing. */
  static void sealHeader(byte[] bytes, int at, int slot, long identity, CRC32C crc) {
    Bytes.putInt(bytes, at + 16, slot);
    Bytes.putInt(bytes, at, headerChecksum(bytes, at, identity, crc));
  }

  static boolean isHeaderWhole(byte[] bytes, int at, long identity) {
    return length(bytes, at) >= 0
        && isOfAKnownShape(bytes, at)
        && Bytes.getInt(bytes, at) == headerChecksum(bytes, at, identity, new CRC32C());
  }

  private static boolean isOfAKnownShape(byte[] bytes, int at) {
    return switch (holds(bytes, at)) {
      case BATCH -> slot(bytes, at) >= HEADER;
      case POSITION -> length(bytes, at) == LogPosition.BYTES;
      case RELEASES -> length(bytes, at) % Long.BYTES == 0;
      default -> holds(bytes, at) > 0;
    };
  }

  static boolean isBodyWhole(byte[] header, int at, byte[] body, int bodyAt) {
    return Bytes.getInt(header, at + 4) == FileFormat.checksum(body, bodyAt, length(header, at));
  }

  static boolean isBodyWhole(byte[] header, int at, Checksum ofBody) {
    return Bytes.getInt(header, at + 4) == (int) ofBody.getValue();
  }

  static int length(byte[] bytes, int at) {
    return Bytes.getInt(bytes, at + 8);
  }

  static int size(byte[] bytes, int at) {
    return HEADER + length(bytes, at);
  }

  static int holds(byte[] bytes, int at) {
    return Bytes.getInt(bytes, at + 12);
  }

  static int slot(byte[] bytes, int at) {
    return Bytes.getInt(bytes, at + 16);
  }

  static long id(byte[] bytes, int at) {
    return Bytes.getLong(bytes, at + 20);
  }

  private static int headerChecksum(byte[] bytes, int at, long identity, CRC32C crc) {
    crc.reset();
    crc.update(bytes, at + 4, HEADER - 4);
    return (int) crc.getValue() ^ Long.hashCode(identity);
  }
}
