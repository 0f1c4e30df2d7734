package io.weft.core.ring;

import io.weft.core.codec.Bytes;
import java.util.zip.CRC32C;

/**
 * The layout of one message in a topic's log. Records follow each other with no padding, and wrap
 * around the ring's end.
 *
 * <pre>
 *  0  int   CRC32C of all that follows
 *  4  int   length, this header included
 *  8  long  position in the log
 * 16  long  number of the message in the topic
 * 24  long  when the node accepted it: epoch nanoseconds, never the same twice
 * 32  long  origin: the connection that sent it
 * 40        the message
 * </pre>
 */
public final class LogRecord {
  public static final int HEADER = 40;

  private static final int LENGTH = 4;
  private static final int POSITION = 8;
  private static final int NUMBER = 16;
  private static final int ACCEPTED = 24;
  private static final int ORIGIN = 32;

  private LogRecord() {}

  /** Fills in a header, all but its checksum. */
  public static void writeHeader(
      byte[] header, int messageLength, long position, long number, long accepted, long origin) {
    writeHeader(header, 0, messageLength, position, number, accepted, origin);
  }

  /** The same, for a record at an offset. */
  public static void writeHeader(
      byte[] bytes,
      int record,
      int messageLength,
      long position,
      long number,
      long accepted,
      long origin) {
    Bytes.putInt(bytes, record + LENGTH, HEADER + messageLength);
    Bytes.putLong(bytes, record + POSITION, position);
    Bytes.putLong(bytes, record + NUMBER, number);
    Bytes.putLong(bytes, record + ACCEPTED, accepted);
    Bytes.putLong(bytes, record + ORIGIN, origin);
  }

  /** Completes a record, all of which is in the array, with its checksum. */
  public static void seal(CRC32C crc, byte[] bytes, int record) {
    Bytes.putInt(bytes, record, checksum(crc, bytes, record));
  }

  /** Completes a header with the checksum of itself and its message. */
  public static void seal(CRC32C crc, byte[] header, byte[] message, int offset) {
    crc.reset();
    crc.update(header, LENGTH, HEADER - LENGTH);
    crc.update(message, offset, length(header, 0) - HEADER);
    Bytes.putInt(header, 0, (int) crc.getValue());
  }

  /** Whether a record, all of which must be in the array, matches its checksum. */
  public static boolean isIntact(CRC32C crc, byte[] bytes, int record) {
    return checksum(crc, bytes, record) == Bytes.getInt(bytes, record);
  }

  /** Whether a header, and a message that has an array of its own, match the checksum. */
  public static boolean isIntact(CRC32C crc, byte[] bytes, int record, byte[] message) {
    crc.reset();
    crc.update(bytes, record + LENGTH, HEADER - LENGTH);
    crc.update(message);
    return (int) crc.getValue() == Bytes.getInt(bytes, record);
  }

  private static int checksum(CRC32C crc, byte[] bytes, int record) {
    crc.reset();
    crc.update(bytes, record + LENGTH, length(bytes, record) - LENGTH);
    return (int) crc.getValue();
  }

  public static int length(byte[] bytes, int record) {
    return Bytes.getInt(bytes, record + LENGTH);
  }

  public static long position(byte[] bytes, int record) {
    return Bytes.getLong(bytes, record + POSITION);
  }

  public static long number(byte[] bytes, int record) {
    return Bytes.getLong(bytes, record + NUMBER);
  }

  public static long accepted(byte[] bytes, int record) {
    return Bytes.getLong(bytes, record + ACCEPTED);
  }

  public static long origin(byte[] bytes, int record) {
    return Bytes.getLong(bytes, record + ORIGIN);
  }
}
