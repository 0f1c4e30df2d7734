package io.weft.client.engine;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.IdTable;
import java.util.ArrayDeque;

/**
 * Passes the fragments that arrive on a link to the large messages that have been announced, oldest
 * first.
 */
final class LargeDeliveries {
  /** Takes or ignores the next bytes of one message. */
  interface Target {
    void onFragment(Decoder fragment, int offset);
  }

  private record Expected(int length, Target target) {}

  private final ArrayDeque<Expected> expected = new ArrayDeque<>();
  private int filled;

  void expect(int length, Target target) {
    if (expected.size() >= IdTable.LIMIT) {
      throw new MalformedException("more than " + IdTable.LIMIT + " large messages at once");
    }
    expected.add(new Expected(length, target));
  }

  /** Handles a {@code FRAGMENT} frame. */
  void onFragment(Decoder frame) {
    Expected oldest = expected.peek();
    if (oldest == null || frame.remaining() > oldest.length() - filled) {
      throw new MalformedException("a fragment that fits no large message");
    }
    int offset = filled;
    filled += frame.remaining();
    if (filled == oldest.length()) {
      filled = 0;
      expected.remove();
    }
    oldest.target().onFragment(frame, offset);
  }
}
