package io.weft.core.message;

import io.weft.core.codec.Decoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one field of an encoded message as text. Each result is valid until the next
 * call.
 */
final class TextInPlace implements CharSequence {
  /** Longer UTF-8 becomes a string, so that one message cannot leave large buffers behind. */
  private static final int LONGEST_UTF8 = 256;

  private final StringBuilder builder = new StringBuilder(0);
  private @Nullable Utf8 utf8;

  /**
   * The decoder over the message. Its array is not kept in a field here, where it would outlive the
   * message.
   */
  private Decoder source = new Decoder(new byte[0]);

  private int offset;
  private int length;
  private boolean isWide;

  private static final class Utf8 {
    final ByteBuffer encoded = ByteBuffer.allocate(LONGEST_UTF8);
    final CharBuffer decoded = CharBuffer.allocate(LONGEST_UTF8);
    final CharsetDecoder decoder =
        StandardCharsets.UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
  }

  /** Passes over a string whose size has been read: twice its length, plus 1 if it is UTF-16. */
  CharSequence string(Decoder in, long size) {
    isWide = size % 2 != 0;
    offset = in.skip(isWide ? size - 1 : size / 2);
    length = (int) (size / 2);
    source = in;
    return this;
  }

  /** Passes over so many bytes of UTF-8. */
  CharSequence utf8(Decoder in, long size) {
    int start = in.skip(size);
    if (size > LONGEST_UTF8) {
      return new String(in.array(), start, (int) size, StandardCharsets.UTF_8);
    }
    if (utf8 == null) {
      utf8 = new Utf8();
    }
    utf8.encoded.clear().put(in.array(), start, (int) size).flip();
    utf8.decoder.reset().decode(utf8.encoded, utf8.decoded.clear(), true);
    return utf8.decoded.flip();
  }

  StringBuilder emptyBuilder() {
    builder.setLength(0);
    return builder;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public char charAt(int index) {
    byte[] bytes = source.array();
    return (char)
        (isWide
            ? (bytes[offset + 2 * index] & 0xFF) | bytes[offset + 2 * index + 1] << 8
            : bytes[offset + index] & 0xFF);
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().substring(start, end);
  }

  @Override
  public String toString() {
    return new StringBuilder(length).append(this, 0, length).toString();
  }
}
