package io.weft.node.journal;

import io.weft.core.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The names and headers of the journal's files.
 *
 * <pre>
 * every file:  magic (4) | version (4) | identity (8)
 * a segment:   ... | number (8) | first id (8) | checksum (4) | records
 * </pre>
 */
final class FileFormat {
  static final int VERSION = 1;

  /** The version of a checkpoint with a {@link LogPosition}, which only a replica's journal has. */
  static final int VERSION_WITH_POSITION = 2;

  static final int PREAMBLE = 16;
  static final int SEGMENT_HEADER = 36;

  static final String CHECKPOINT = "journal.checkpoint";
  static final String NEXT_CHECKPOINT = "journal.checkpoint.new";
  static final String RESERVE = "journal.reserve";

  private static final int MAGIC = 0x4A544657; // "WFTJ"
  private static final Pattern SEGMENT = Pattern.compile("journal-\\d{12,18}\\.(log|pack)");
  private static final Pattern INDEX = Pattern.compile("journal-\\d{12,18}\\.index");

  private FileFormat() {}

  static String segmentName(long number, boolean isPacked) {
    return String.format(Locale.ROOT, "journal-%012d.%s", number, isPacked ? "pack" : "log");
  }

  static String indexName(long number) {
    return String.format(Locale.ROOT, "journal-%012d.index", number);
  }

  static boolean isIndex(String name) {
    return INDEX.matcher(name).matches();
  }

  /** The name of the file in which recovery keeps the bytes that it cuts off a segment. */
  static String cutName(long segment, int offset, int attempt) {
    return String.format(Locale.ROOT, "journal.cut-%d-%d-%d", segment, offset, attempt);
  }

  static boolean isSegment(String name) {
    return SEGMENT.matcher(name).matches();
  }

  static boolean isPacked(String segmentName) {
    return segmentName.endsWith(".pack");
  }

  static long number(String segmentName) {
    return Long.parseLong(
        segmentName.substring(segmentName.indexOf('-') + 1, segmentName.indexOf('.')));
  }

  /** A buffer for a file's first bytes, positioned after the preamble. */
  static ByteBuffer begin(int size, int version, long identity) {
    return ByteBuffer.allocate(size)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(MAGIC)
        .putInt(version)
        .putLong(identity);
  }

  /** The buffer's bytes, of which the last four become the checksum of the others. */
  static byte[] finish(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.capacity()];
    int end = buffer.position();
    buffer.get(0, bytes, 0, end);
    Bytes.putInt(bytes, end, checksum(bytes, 0, end));
    return bytes;
  }

  /** Whether these are the bytes that {@link #finish} returned. */
  static boolean isWhole(byte[] bytes) {
    int end = bytes.length - Integer.BYTES;
    return end >= PREAMBLE
        && Bytes.getInt(bytes, 0) == MAGIC
        && Bytes.getInt(bytes, end) == checksum(bytes, 0, end);
  }

  /**
   * Whether a file has a later format version. Check this before the checksum, which a later format
   * may keep elsewhere.
   */
  static boolean isNewer(byte[] bytes) {
    return bytes.length >= 8
        && Bytes.getInt(bytes, 0) == MAGIC
        && version(bytes) > VERSION_WITH_POSITION;
  }

  static IOException newer(Disk disk, String file, byte[] bytes) {
    return new IOException(
        disk.locate(file)
            + " has journal format version "
            + version(bytes)
            + ", but this Weft reads up to version "
            + VERSION_WITH_POSITION
            + ". Run the Weft that wrote it, or a later one.");
  }

  static int version(byte[] bytes) {
    return Bytes.getInt(bytes, 4);
  }

  static long identity(byte[] bytes) {
    return Bytes.getLong(bytes, 8);
  }

  static byte[] segmentHeader(long identity, Segment segment) {
    return finish(
        begin(SEGMENT_HEADER, VERSION, identity).putLong(segment.number).putLong(segment.firstId));
  }

  static int checksum(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
