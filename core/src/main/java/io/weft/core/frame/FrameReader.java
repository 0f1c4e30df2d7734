package io.weft.core.frame;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a link's bytes into frames. Its buffer grows only as bytes arrive, so a declared length
 * costs nothing. Not thread-safe.
 */
public final class FrameReader {
  /** Room in a frame for all but a message, such as the longest selector. */
  public static final int OVERHEAD = 4 << 20;

  private static final int SMALL = 4096;
  private static final int BATCH = 64 * 1024;

  private final Decoder body = new Decoder(new byte[0]);
  private byte[] bytes = new byte[SMALL];
  private ByteBuffer view = ByteBuffer.wrap(bytes);
  private int start;
  private int end;
  private int largest = OVERHEAD;
  private boolean used;

  /** What is yet to come of a {@code PIECE} that has been handed over in part. */
  private int restOfPiece;

  /** Raises the limit on a frame's length to fit such a message. */
  public void allowMessagesOf(int size) {
    largest = size + OVERHEAD;
  }

  /**
   * Takes in one batch of bytes, and returns its size. Call {@link #next} until null in between.
   */
  public int poll(Link link) throws IOException {
    makeRoom();
    int count = link.poll(view.limit(bytes.length).position(end));
    end += count;
    used |= end > bytes.length / 8;
    return count;
  }

  private void makeRoom() {
    int held = end - start;
    boolean filled = end == bytes.length;
    if (filled && (held == bytes.length || bytes.length < BATCH)) {
      resize((int) Math.min(2L * bytes.length, largest + (long) Integer.BYTES));
    } else if (start > 0) {
      System.arraycopy(bytes, start, bytes, 0, held);
      start = 0;
      end = held;
    }
  }

  private void resize(int size) {
    bytes = Arrays.copyOfRange(bytes, start, start + size);
    view = ByteBuffer.wrap(bytes);
    end -= start;
    start = 0;
  }

  /**
   * Moves to the next whole frame, if there is one. A {@code PIECE} is not waited for, but comes as
   * several smaller ones.
   */
  public @Nullable FrameKind next() {
    if (restOfPiece > 0) {
      return nextOfPiece();
    }
    if (end - start < Integer.BYTES) {
      return null;
    }
    int length = Bytes.getInt(bytes, start);
    if (length < 1 || length > largest) {
      throw new MalformedException(
          "a frame of " + Integer.toUnsignedString(length) + " bytes; the limit is " + largest);
    }
    if (end - start - Integer.BYTES < length) {
      if (end - start == Integer.BYTES || bytes[start + Integer.BYTES] != FrameKind.PIECE.code()) {
        return null;
      }
      start += Integer.BYTES + 1;
      restOfPiece = length - 1;
      return nextOfPiece();
    }
    body.wrap(bytes, start + Integer.BYTES, length);
    start += Integer.BYTES + length;
    return body.getChoice(FrameKind.ALL);
  }

  private @Nullable FrameKind nextOfPiece() {
    int length = Math.min(restOfPiece, end - start);
    body.wrap(bytes, start, length);
    start += length;
    restOfPiece -= length;
    return length == 0 ? null : FrameKind.PIECE;
  }

  /** The current frame's fields, good until the next call of any other method. */
  public Decoder body() {
    return body;
  }

  /** Gives back memory that has not been needed since the last call. */
  public void trim() {
    if (!used && start == end && bytes.length > SMALL) {
      resize(SMALL);
      body.wrap(bytes, 0, 0);
    }
    used = false;
  }
}
