package io.weft.core.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Appends values to an array that grows. Not thread-safe.
 *
 * <p>A string or byte array starts with a varint: 0 for null, else one more than its size. A
 * string's size is twice its length, plus one if it is UTF-16 rather than Latin-1. Unlike UTF-8,
 * both keep unpaired surrogates, and both decode by plain copying.
 */
public final class Encoder {
  private static final int LARGEST = Integer.MAX_VALUE - 16;

  private byte[] bytes;
  private int size;

  public Encoder(int capacity) {
    this(new byte[capacity], 0);
  }

  private Encoder(byte[] bytes, int size) {
    this.bytes = bytes;
    this.size = size;
  }

  /** Takes over an array, as if all of it had been appended. */
  public static Encoder holding(byte[] bytes) {
    return new Encoder(bytes, bytes.length);
  }

  /** The backing array, which the next write may replace. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Empties the encoder, and lets go of an array that has outgrown {@code keep} bytes. */
  public void clear(int keep) {
    size = 0;
    if (bytes.length > keep) {
      bytes = new byte[keep];
    }
  }

  /** Appends room for the caller to fill, and returns its offset. */
  public int reserve(int length) {
    int offset = size;
    if (length > bytes.length - offset) {
      grow(length);
    }
    size = offset + length;
    return offset;
  }

  private void grow(int length) {
    long needed = (long) size + length;
    if (needed > LARGEST) {
      throw new IllegalArgumentException("Cannot encode more than 2 GiB");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.min(LARGEST, Math.max(needed, 2L * bytes.length)));
  }

  public Encoder putByte(int value) {
    int offset = reserve(1);
    bytes[offset] = (byte) value;
    return this;
  }

  public Encoder putBoolean(boolean value) {
    return putByte(value ? 1 : 0);
  }

  public Encoder putInt(int value) {
    int offset = reserve(Integer.BYTES);
    Bytes.putInt(bytes, offset, value);
    return this;
  }

  public Encoder putLong(long value) {
    int offset = reserve(Long.BYTES);
    Bytes.putLong(bytes, offset, value);
    return this;
  }

  public Encoder putVarint(long value) {
    long rest = value;
    while (rest >= 0x80) {
      putByte((int) rest | 0x80);
      rest >>>= 7;
    }
    return putByte((int) rest);
  }

  /** Appends bytes as they are, with no length. */
  public Encoder putRaw(byte[] source, int from, int length) {
    int offset = reserve(length);
    System.arraycopy(source, from, bytes, offset, length);
    return this;
  }

  public Encoder putBytes(byte @Nullable [] value) {
    return value == null ? putByte(0) : putVarint(value.length + 1L).putRaw(value, 0, value.length);
  }

  public Encoder putString(@Nullable String value) {
    if (value == null) {
      return putByte(0);
    }
    int start = size;
    int length = value.length();
    int offset = putVarint(2L * length + 1).reserve(length);
    byte[] target = bytes;
    int seen = 0;
    for (int i = 0; i < length; i++) {
      char each = value.charAt(i);
      seen |= each;
      target[offset + i] = (byte) each;
    }
    if (seen > 0xFF) {
      size = start;
      putUtf16(value);
    }
    return this;
  }

  private void putUtf16(String value) {
    int length = Math.multiplyExact(2, value.length());
    int offset = putVarint(length + 2L).reserve(length);
    ByteBuffer.wrap(bytes, offset, length).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().put(value);
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }
}
