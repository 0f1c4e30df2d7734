package io.weft.jms.engine;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Envelope;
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

  /** Each is an int length, a byte of flags, and the message. */
  private final Encoder sends = new Encoder(SMALL);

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

  void dropUpTo(long sequence) {
    byte[] bytes = sends.array();
    while (!isEmpty() && Envelope.sequence(bytes, start + HEADER) <= sequence) {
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
      all.add(
          new Send(bytes[start + Integer.BYTES], Arrays.copyOfRange(bytes, start + HEADER, end)));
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
