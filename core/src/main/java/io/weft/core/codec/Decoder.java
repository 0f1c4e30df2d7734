package io.weft.core.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an {@link Encoder} wrote. Anything else, and any read past the end, is a {@link
 * MalformedException}; no declared length is allocated before its bytes are known to be there. Not
 * thread-safe.
 */
public final class Decoder {
  private byte[] bytes;
  private int position;
  private int end;

  public Decoder(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public Decoder(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    position = offset;
    end = offset + length;
  }

  /** Points this decoder at other bytes. */
  public Decoder wrap(byte[] source, int offset, int length) {
    // Storing a reference costs the collector a memory fence, and the array seldom changes.
    if (bytes != source) {
      bytes = source;
    }
    position = offset;
    end = offset + length;
    return this;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Passes over bytes, and returns the offset of the first. */
  public int skip(long length) {
    int offset = position;
    if (length < 0 || length > end - offset) {
      throw new MalformedException(
          "a field of " + length + " bytes where " + remaining() + " are left");
    }
    position = offset + (int) length;
    return offset;
  }

  public byte getByte() {
    return bytes[skip(1)];
  }

  public boolean getBoolean() {
    return getByte() != 0;
  }

  public int getInt() {
    return Bytes.getInt(bytes, skip(Integer.BYTES));
  }

  public long getLong() {
    return Bytes.getLong(bytes, skip(Long.BYTES));
  }

  /** Reads an unsigned number of up to 35 bits. */
  public long getVarint() {
    long value = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      byte next = getByte();
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new MalformedException("a length of more than five bytes");
  }

  /** Reads one of the given constants, written as a byte that holds its index. */
  public <T> T getChoice(List<T> choices) {
    int index = getByte() & 0xFF;
    if (index >= choices.size()) {
      throw new MalformedException("the unknown code " + index);
    }
    return choices.get(index);
  }

  public byte @Nullable [] getBytes() {
    long size = getVarint() - 1;
    if (size < 0) {
      return null;
    }
    int offset = skip(size);
    return Arrays.copyOfRange(bytes, offset, position);
  }

  public @Nullable String getString() {
    long size = getVarint() - 1;
    if (size < 0) {
      return null;
    }
    int offset = skip(stringBytes(size));
    int length = position - offset;
    return size % 2 == 0
        ? new String(bytes, offset, length, StandardCharsets.ISO_8859_1)
        : ByteBuffer.wrap(bytes, offset, length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .asCharBuffer()
            .toString();
  }

  /** Reads a string that may not be null. */
  public String getText() {
    String text = getString();
    if (text == null) {
      throw new MalformedException("a null where text is required");
    }
    return text;
  }

  public void skipString() {
    long size = getVarint() - 1;
    if (size >= 0) {
      skip(stringBytes(size));
    }
  }

  /** Passes over a string, and tells whether it equals {@code text}. Allocates nothing. */
  public boolean stringEquals(String text) {
    long size = getVarint() - 1;
    if (size < 0) {
      return false;
    }
    int offset = skip(stringBytes(size));
    if (size / 2 != text.length()) {
      return false;
    }
    boolean wide = size % 2 != 0;
    for (int i = 0; i < text.length(); i++) {
      int each =
          wide
              ? (bytes[offset + 2 * i] & 0xFF) | (bytes[offset + 2 * i + 1] & 0xFF) << 8
              : bytes[offset + i] & 0xFF;
      if (each != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static long stringBytes(long size) {
    return size % 2 == 0 ? size / 2 : size - 1;
  }
}
