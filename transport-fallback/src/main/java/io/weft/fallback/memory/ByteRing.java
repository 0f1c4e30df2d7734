package io.weft.fallback.memory;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One direction of a {@link MemoryLink}: a byte ring with one writer and one reader.
 *
 * <pre>
 *   0  long  written: bytes that the writer has put in
 *   8  long  1 once the writer has closed
 * 128  long  freed: bytes that the reader has given back
 * 256  long  what the writer's end wants its doorbell rung for
 * 384        CAPACITY bytes
 * </pre>
 *
 * <p>The words are 128 bytes apart because processors fetch cache lines in pairs. Each end has its
 * own instance and either writes or reads. It keeps its own index to itself, remembers the other's,
 * and checks whatever it loads, since the other end can write anything.
 *
 * <p>A <em>split</em> ring is for memory that only its writer may write. Its reader keeps {@code
 * freed} at that offset of the opposite ring, and cannot clear a request for the doorbell. So each
 * request has a serial number above its events, and the reader remembers the last that it met.
 */
final class ByteRing {
  static final int CAPACITY = 256 * 1024;

  private static final int WRITTEN = 0;
  private static final int CLOSED = 8;
  private static final int FREED = 128;
  private static final int WANTS = 256;
  private static final int DATA = 384;

  static final int SIZE = DATA + CAPACITY;

  /**
   * The reader frees space in steps of this size, so that most reads need no fence and leave the
   * writer's cache line alone.
   */
  private static final int FREE_STEP = CAPACITY / 8;

  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The step of a request's serial number, which leaves the low bits to the events. */
  private static final long NEXT_REQUEST = 256;

  private final ByteBuffer memory;
  private final ByteBuffer readersMemory;
  private final boolean isSplit;
  private volatile long lastRequest;
  private long written;
  private long read;
  private long freed;

  ByteRing(ByteBuffer link, int offset) {
    memory = link.slice(offset, SIZE);
    readersMemory = memory;
    isSplit = false;
  }

  /** A split ring. */
  ByteRing(ByteBuffer writersMemory, ByteBuffer readersMemory) {
    memory = writersMemory;
    this.readersMemory = readersMemory;
    isSplit = true;
  }

  /**
   * For the writer: the free space. It reloads the reader's index only if the space that it knows
   * of is less than {@code wanted}.
   */
  int room(int wanted) throws IOException {
    if (CAPACITY - (written - freed) < wanted) {
      freed = load(readersMemory, FREED, freed, written);
    }
    return (int) (CAPACITY - (written - freed));
  }

  /**
   * For the writer: appends as many bytes as fit. It ends in a fence, so that a reader that is
   * going to sleep either sees the bytes or is seen to need a doorbell.
   */
  int write(ByteBuffer bytes) throws IOException {
    int length = Math.min(bytes.remaining(), room(bytes.remaining()));
    if (length > 0) {
      int from = bytes.position();
      int index = (int) written & (CAPACITY - 1);
      int first = Math.min(length, CAPACITY - index);
      memory.put(DATA + index, bytes, from, first);
      if (first < length) {
        memory.put(DATA, bytes, from + first, length - first);
      }
      written += length;
      LONG.setVolatile(memory, WRITTEN, written);
      bytes.position(from + length);
    }
    return length;
  }

  /** For the reader. */
  boolean isEmpty() throws IOException {
    if (read == written) {
      long latest = load(memory, WRITTEN, read, freed + CAPACITY);
      if (latest == read) {
        return true;
      }
      written = latest;
    }
    return false;
  }

  /** For the reader: takes bytes that {@link #isEmpty} has found. */
  int read(ByteBuffer into) {
    int length = (int) Math.min(into.remaining(), written - read);
    int to = into.position();
    int index = (int) read & (CAPACITY - 1);
    int first = Math.min(length, CAPACITY - index);
    into.put(to, memory, DATA + index, first);
    if (first < length) {
      into.put(to + first, memory, DATA, length - first);
    }
    into.position(to + length);
    read += length;
    return length;
  }

  /**
   * For the reader: frees the space that it has read, if that is at least {@link #FREE_STEP}, and
   * tells whether it did.
   */
  boolean free() {
    if (read - freed < FREE_STEP) {
      return false;
    }
    freed = read;
    LONG.setVolatile(readersMemory, FREED, freed);
    return true;
  }

  private static long load(ByteBuffer from, int offset, long least, long most) throws IOException {
    long index = (long) LONG.getVolatile(from, offset);
    if (index < least || index > most) {
      throw new IOException("the other end has damaged the link's memory");
    }
    return index;
  }

  /**
   * For the writer: sets the events for which its end wants the doorbell rung. This is a fence,
   * unless the events are unchanged.
   */
  void want(long events) {
    if (isSplit && events != 0) {
      long request = lastRequest + NEXT_REQUEST;
      lastRequest = request;
      LONG.setVolatile(memory, WANTS, request | events);
    } else if ((long) LONG.getVolatile(memory, WANTS) != events) {
      LONG.setVolatile(memory, WANTS, events);
    }
  }

  /**
   * For the reader: whether the other end waits for an event. If so, this uses up its request, and
   * the caller must ring the doorbell. Several threads may call at once, and at worst all ring it.
   */
  boolean claimWakeUp(long event) {
    long request = (long) LONG.getVolatile(memory, WANTS);
    if ((request & event) == 0) {
      return false;
    }
    if (!isSplit) {
      return (long) LONG.getAndSet(memory, WANTS, 0L) != 0;
    }
    boolean isNew = request != lastRequest;
    lastRequest = request;
    return isNew;
  }

  void markClosed() {
    LONG.setVolatile(memory, CLOSED, 1L);
  }

  boolean isClosed() {
    return (long) LONG.getVolatile(memory, CLOSED) != 0;
  }
}
