package io.weft.core.frame;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The large messages that are on their way in, each announced by a {@code PARCEL} frame. Pieces
 * fill the oldest, whose array grows only as they arrive. Not thread-safe.
 */
public final class Parcels {
  private static final int FIRST_SIZE = 1 << 20;

  private final ArrayDeque<Expected> expected = new ArrayDeque<>();
  private byte[] bytes = new byte[0];
  private int filled;

  private record Expected(int length, Consumer<byte[]> onWhole) {}

  /** Reads the length that starts a {@code PARCEL} frame. */
  public static int readLength(Decoder frame, int maxMessageSize) {
    int length = frame.getInt();
    if (length < FrameWriter.SMALLEST_PARCEL || length > maxMessageSize) {
      throw new MalformedException(
          "a large message of " + length + " bytes; maxMessageSize is " + maxMessageSize);
    }
    return length;
  }

  /** {@code onWhole} gets an array of exactly that length, to keep. */
  public void expect(int length, Consumer<byte[]> onWhole) {
    if (expected.size() >= IdTable.LIMIT) {
      throw new MalformedException("more than " + IdTable.LIMIT + " large messages at once");
    }
    expected.add(new Expected(length, onWhole));
  }

  /** Takes in a {@code PIECE} frame. */
  public void onPiece(Decoder frame) {
    Expected oldest = expected.peek();
    int length = frame.remaining();
    if (oldest == null || length > oldest.length - filled) {
      throw new MalformedException("a piece of no large message");
    }
    if (length > bytes.length - filled) {
      grow((int) Math.min(oldest.length, Math.max(FIRST_SIZE, 4L * (filled + length))));
    }
    System.arraycopy(frame.array(), frame.position(), bytes, filled, length);
    filled += length;
    if (filled == oldest.length) {
      byte[] whole = bytes;
      bytes = new byte[0];
      filled = 0;
      expected.remove();
      oldest.onWhole.accept(whole);
    }
  }

  private void grow(int size) {
    try {
      bytes = Arrays.copyOf(bytes, size);
    } catch (OutOfMemoryError e) {
      // Only this array was growing, so the rest of the process is sound.
      throw new MalformedException("a message that the heap has no room for");
    }
  }
}
