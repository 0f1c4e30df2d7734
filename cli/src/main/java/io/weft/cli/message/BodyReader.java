package io.weft.cli.message;

import io.weft.core.settings.Printable;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into bodies: all of it as one, or each line as one. */
public final class BodyReader {
  /** No node takes a larger message. */
  private static final int LARGEST = 1 << 29;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(StandardCharsets.UTF_8);

  private final InputStream in;
  private final boolean byLine;
  private final boolean isText;
  private boolean ended;

  /** With {@code isText}, a leading byte-order mark is removed from each body. */
  public BodyReader(InputStream in, boolean byLine, boolean isText) {
    this.isText = isText;
    this.in = new BufferedInputStream(in);
    this.byLine = byLine;
  }

  /** Returns the next body, or null after the last. */
  public byte @Nullable [] next() throws IOException {
    if (ended) {
      return null;
    }
    ended = !byLine;
    byte[] body = byLine ? readLine() : unmarked(in.readNBytes(LARGEST + 1));
    if (body != null && body.length > LARGEST) {
      throw new IOException("A body cannot be larger than " + Printable.size(LARGEST));
    }
    return body;
  }

  /** Whether asking for the next may have to wait for whoever writes the stream. */
  public boolean isIdle() throws IOException {
    return ended || in.available() == 0;
  }

  /**
   * Removes a leading byte-order mark from text. Any line may have one, since concatenated files
   * keep theirs.
   */
  private byte[] unmarked(byte[] body) {
    int size = BYTE_ORDER_MARK.length;
    boolean isMarked =
        isText && body.length >= size && Arrays.equals(body, 0, size, BYTE_ORDER_MARK, 0, size);
    // An oversized body has been truncated. Keep its mark, so that it still fails the size check.
    return isMarked && body.length <= LARGEST ? Arrays.copyOfRange(body, size, body.length) : body;
  }

  private byte @Nullable [] readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    int next = in.read();
    for (; next >= 0 && next != '\n' && line.size() <= LARGEST; next = in.read()) {
      line.write(next);
    }
    ended = next < 0;
    byte[] bytes = unmarked(line.toByteArray());
    if (bytes.length == 0) {
      return ended ? null : bytes;
    }
    return bytes[bytes.length - 1] == '\r' ? Arrays.copyOf(bytes, bytes.length - 1) : bytes;
  }
}
