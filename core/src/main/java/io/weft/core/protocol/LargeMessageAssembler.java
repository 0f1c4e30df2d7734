package io.weft.core.protocol;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Reassembles incoming large messages, each announced by a {@code LARGE_MESSAGE} frame. Fragments
 * fill the oldest message, whose array grows only as they arrive. Not thread-safe.
 */
public final class LargeMessageAssembler {
  /**
   * The least that is allocated at a message's first fragment, to avoid copying, unless the message
   * is shorter or memory is short.
   */
  public static final int FIRST_SIZE = 2 << 20;

  private static final byte[] NOTHING = {};

  private final ArrayDeque<Expected> expected = new ArrayDeque<>();
  private final IntFunction<byte[]> arrays;
  private byte[] bytes = NOTHING;
  private int filled;
  private int taken;
  private boolean frugal;

  private record Expected(int length, Consumer<byte[]> onWhole) {}

  /** {@code arrays} gives an array of at least the length that it is asked for. */
  public LargeMessageAssembler(IntFunction<byte[]> arrays) {
    this.arrays = arrays;
  }

  /** Reads the length that starts a {@code LARGE_MESSAGE} frame. */
  static int readLength(Decoder frame, int maxMessageSize) {
    int length = frame.getInt();
    if (length < FrameWriter.MIN_LARGE_MESSAGE || length > maxMessageSize) {
      throw new MalformedException(
          "a large message of " + length + " bytes; maxMessageSize is " + maxMessageSize);
    }
    return length;
  }

  /**
   * Registers an announced message. Once it is complete, {@code onWhole} gets an array that starts
   * with it, and may keep that array.
   */
  public void expect(int length, Consumer<byte[]> onWhole) {
    if (expected.size() >= IdTable.LIMIT) {
      throw new MalformedException("more than " + IdTable.LIMIT + " large messages at once");
    }
    expected.add(new Expected(length, onWhole));
  }

  /** Handles a {@code FRAGMENT} frame. */
  public void onFragment(Decoder frame) {
    Expected oldest = expected.peek();
    int length = frame.remaining();
    if (oldest == null || length > oldest.length - filled) {
      throw new MalformedException("a fragment that belongs to no large message");
    }
    if (length > bytes.length - filled) {
      long needed = (long) filled + length;
      grow((int) Math.min(oldest.length, frugal ? 2 * needed : Math.max(FIRST_SIZE, 4 * needed)));
    }
    System.arraycopy(frame.array(), frame.position(), bytes, filled, length);
    filled += length;
    if (filled == oldest.length) {
      byte[] whole = bytes;
      bytes = NOTHING;
      filled = 0;
      taken++;
      expected.remove();
      oldest.onWhole.accept(whole);
    }
  }

  /** Says whether memory is short, so that an array should be little larger than its content. */
  public void setFrugal(boolean frugal) {
    this.frugal = frugal;
  }

  /** The size of the array that is being filled. */
  public int held() {
    return bytes.length;
  }

  /** The length of the message that has arrived in part, or 0. */
  public int wanted() {
    return filled == 0 ? 0 : expected.element().length;
  }

  /** The number of messages completed so far, which may wrap around. */
  public int taken() {
    return taken;
  }

  /** Forgets the messages that are not whole. */
  public void discard() {
    expected.clear();
    bytes = NOTHING;
    filled = 0;
  }

  private void grow(int size) {
    try {
      byte[] larger = arrays.apply(size);
      System.arraycopy(bytes, 0, larger, 0, filled);
      bytes = larger;
    } catch (OutOfMemoryError e) {
      // Only this array was growing, so the rest of the process is sound.
      throw new MalformedException("a message that the heap has no room for");
    }
  }
}
