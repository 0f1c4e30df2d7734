package io.weft.jms.engine;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Copies of one session's sends, oldest first, until the node has confirmed them. Allowances bound
 * it, since each comes with a confirmation.
 */
final class Unconfirmed {
  private static final int SMALL = 256;
  private static final int HEADER = Integer.BYTES + 1;

  /** A flag beside those of a send. */
  private static final int LARGE = 0x40;

  /** Each is an int length, a byte of flags, and the message. */
  private final Encoder sends = new Encoder(SMALL);

  /** Large messages are not copied. Each has only its envelope among the others. */
  private final ArrayDeque<byte[]> large = new ArrayDeque<>();

  private int start;
  private boolean used;

  @SuppressWarnings("ArrayRecordComponent")
  record Send(int flags, byte[] message) {
    long sequence() {
      return Envelope.sequence(message, 0);
    }

    boolean has(int flag) {
      return (flags & flag) != 0;
    }

    boolean isPersistent() {
      return Envelope.isPersistent(message, 0);
    }
  }

  boolean isEmpty() {
    return start == sends.size();
  }

  void add(int flags, byte[] message, int offset, int length) {
    int size = sends.size();
    if (start > size / 2 && length + HEADER > sends.array().length - size) {
      System.arraycopy(sends.array(), start, sends.array(), 0, size - start);
      sends.truncate(size - start);
      start = 0;
    }
    sends.putInt(length).putByte(flags).putRaw(message, offset, length);
    used |= sends.size() > sends.array().length / 8;
  }

  /** Keeps the array, which holds the message alone. */
  void addLarge(int flags, byte[] message) {
    add(flags | LARGE, message, 0, Envelope.SIZE);
    large.add(message);
  }

  private boolean isNextLarge() {
    return (sends.array()[start + Integer.BYTES] & LARGE) != 0;
  }

  void dropUpTo(long sequence) {
    byte[] bytes = sends.array();
    while (!isEmpty() && Envelope.sequence(bytes, start + HEADER) <= sequence) {
      if (isNextLarge()) {
        large.remove();
      }
      start += HEADER + Bytes.getInt(bytes, start);
    }
    if (isEmpty()) {
      start = 0;
      sends.truncate(0);
    }
  }

  List<Send> takeAll() {
    List<Send> all = new ArrayList<>();
    byte[] bytes = sends.array();
    while (!isEmpty()) {
      int end = start + HEADER + Bytes.getInt(bytes, start);
      byte[] message =
          isNextLarge() ? large.remove() : Arrays.copyOfRange(bytes, start + HEADER, end);
      all.add(new Send(bytes[start + Integer.BYTES] & ~LARGE, message));
      start = end;
    }
    return all;
  }

  /** Gives back memory that has not been needed since the last call. */
  void trim() {
    if (!used && isEmpty()) {
      start = 0;
      sends.clear(SMALL);
    }
    used = false;
  }
}
