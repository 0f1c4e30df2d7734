package io.weft.core.protocol;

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

  /** The bytes still to come of a {@code FRAGMENT} frame that has been returned in part. */
  private int restOfFragment;

  /**
   * The size, length prefix included, of the incomplete frame that {@link #next} last found; else
   * 0.
   */
  private int awaited;

  /** Raises the limit on a frame's length to fit such a message. */
  public void allowMessagesOf(int size) {
    largest = size + OVERHEAD;
  }

  /**
   * Reads one batch of bytes from the link, and returns its size. Between polls, call {@link #next}
   * until it returns null.
   */
  public int poll(Link link) throws IOException {
    return poll(link, false);
  }

  /**
   * Like {@link #poll(Link)}; if {@code frugal}, the buffer does not grow for the sake of larger
   * batches.
   */
  public int poll(Link link, boolean frugal) throws IOException {
    makeRoom(frugal);
    int count = link.poll(view.limit(bytes.length).position(end));
    end += count;
    used |= end > bytes.length / 8;
    return count;
  }

  private void makeRoom(boolean frugal) {
    int held = end - start;
    if (end == bytes.length && bytes.length < BATCH && !frugal) {
      resize(Math.min(2 * bytes.length, BATCH));
    } else if (held == bytes.length) {
      resize((int) Math.min(2L * bytes.length, roomFor(awaited)));
    } else if (start > 0) {
      System.arraycopy(bytes, start, bytes, 0, held);
      start = 0;
      end = held;
    }
  }

  /** Rounds up to whole pages, so that frames of about one size do not each need a new buffer. */
  private static int roomFor(int frame) {
    return (frame + SMALL - 1) & -SMALL;
  }

  private void resize(int size) {
    bytes = Arrays.copyOfRange(bytes, start, start + size);
    view = ByteBuffer.wrap(bytes);
    end -= start;
    start = 0;
  }

  /**
   * Moves to the next whole frame, if there is one. An incomplete {@code FRAGMENT} is not buffered,
   * but returned as several smaller ones as its bytes arrive.
   */
  public @Nullable FrameKind next() {
    awaited = 0;
    if (restOfFragment > 0) {
      return nextOfFragment();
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
      if (end - start == Integer.BYTES
          || bytes[start + Integer.BYTES] != FrameKind.FRAGMENT.code()) {
        awaited = Integer.BYTES + length;
        return null;
      }
      start += Integer.BYTES + 1;
      restOfFragment = length - 1;
      return nextOfFragment();
    }
    body.wrap(bytes, start + Integer.BYTES, length);
    start += Integer.BYTES + length;
    return body.getChoice(FrameKind.ALL);
  }

  private @Nullable FrameKind nextOfFragment() {
    int length = Math.min(restOfFragment, end - start);
    body.wrap(bytes, start, length);
    start += length;
    restOfFragment -= length;
    return length == 0 ? null : FrameKind.FRAGMENT;
  }

  /** The current frame's fields, good until the next call of any other method. */
  public Decoder body() {
    return body;
  }

  /** Whether a frame that is larger than the smallest buffer has arrived in part. */
  public boolean isAmidLongFrame() {
    return awaited > SMALL;
  }

  /** The bytes by which the buffer exceeds its smallest size. */
  public int held() {
    return bytes.length - SMALL;
  }

  /** What {@link #held} will return once the frame that is arriving is whole. */
  public int wanted() {
    return Math.max(bytes.length, roomFor(awaited)) - SMALL;
  }

  /** Shrinks the buffer if it is more than half empty. */
  public void shrink() {
    if (bytes.length > Math.max(SMALL, 2L * (end - start))) {
      resize(Math.max(SMALL, end - start));
      body.wrap(bytes, 0, 0);
    }
  }

  /** Forgets what has arrived. */
  public void discard() {
    start = end;
    awaited = 0;
    shrink();
  }

  /** Gives back memory that has not been needed since the last call. */
  public void trim() {
    if (!used) {
      shrink();
    }
    used = false;
  }
}
