package io.weft.core.path;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The memory of one direct path: a ring that the producer writes, and receipts that the consumer
 * writes. A message stays in the ring until it is acknowledged, so the node can recover it after
 * the death of either.
 *
 * <pre>
 * ring        0  head: the {@link Mark} after the last published record
 *           128  rises each time the producer asks to be woken for room
 *           256  records: an int length, a long stamp, and the message. They wrap around the end
 * receipts    0  the mark after the last acknowledged record
 *           128  the credit that the consumer has given in all
 *           256  rises when the consumer goes to sleep or wakes, and is odd while it sleeps
 * </pre>
 *
 * <p>Each client moves its mark by compare-and-set, and the node ends a path by setting a bit in
 * it. So the node need not wait for a client that is frozen, and a client always knows whether its
 * move counted. The words are 128 bytes apart because processors fetch cache lines in pairs.
 *
 * <p>On a path between hosts each client has such memory to itself, and plays the other's part in
 * it as their link brings news.
 *
 * <p>Each of the three parties has an instance for one thread at a time, and trusts nothing that it
 * loads.
 */
public final class PathRing {
  /** The bytes of a record before its message. */
  public static final int HEADER = Integer.BYTES + Long.BYTES;

  public static final int RECEIPTS_SIZE = 384;

  /** As the count of requests or of sleeps, asks to be woken at every move. */
  static final long ALWAYS = -1;

  private static final int MARK = 0;
  private static final int REQUESTS = 128;
  private static final int CREDIT = 128;
  private static final int SLEEPS = 256;
  private static final int RECORDS = 256;
  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final ByteBuffer ring;
  private final ByteBuffer receipts;
  private final int capacity;
  private final byte[] header = new byte[HEADER];

  /** Throws a {@link MalformedException} unless the buffers have the sizes of a path's. */
  public PathRing(ByteBuffer ring, ByteBuffer receipts) {
    this.ring = ring;
    this.receipts = receipts;
    capacity = ring.capacity() - RECORDS;
    if (capacity <= 0 || Integer.bitCount(capacity) != 1 || receipts.capacity() < RECEIPTS_SIZE) {
      throw new MalformedException("memory that is not a direct path's");
    }
  }

  /**
   * Makes the memory of one end of a linked path. Its {@link PathWriter} and {@link PathReader}
   * call back at every move.
   */
  public static PathRing allocate(int capacity) {
    PathRing made =
        new PathRing(
            Region.allocate(sizeOf(capacity)).buffer(), Region.allocate(RECEIPTS_SIZE).buffer());
    made.setRequests(ALWAYS);
    made.setSleeps(ALWAYS);
    return made;
  }

  /** The bytes of the records, at the positions of their marks. */
  public Ring records() {
    ByteBuffer part = ring.slice(RECORDS - Ring.DATA_OFFSET, Ring.DATA_OFFSET + capacity);
    return new Ring(0, new Region(part, null, () -> {}));
  }

  /** The size of a ring's memory, for a capacity that is a power of two. */
  public static int sizeOf(int capacity) {
    return RECORDS + capacity;
  }

  public ByteBuffer ringMemory() {
    return ring;
  }

  public ByteBuffer receiptsMemory() {
    return receipts;
  }

  public int capacity() {
    return capacity;
  }

  public long head() {
    return (long) LONG.getVolatile(ring, MARK) & ~Mark.CLOSED;
  }

  /** Whatever the caller has copied from the ring is loaded before this. */
  public long acknowledged() {
    VarHandle.acquireFence();
    return (long) LONG.getVolatile(receipts, MARK) & ~Mark.CLOSED;
  }

  /** For the node: lets the producer publish no more, and returns the final head. */
  public long closeHead() {
    return (long) LONG.getAndBitwiseOr(ring, MARK, Mark.CLOSED) & ~Mark.CLOSED;
  }

  /** For the node: lets the consumer acknowledge no more, and returns its final mark. */
  public long closeReceipts() {
    return (long) LONG.getAndBitwiseOr(receipts, MARK, Mark.CLOSED) & ~Mark.CLOSED;
  }

  /** Acknowledges in the place of a consumer that waits for its commit, or is on another host. */
  public void setAcknowledged(long mark) {
    LONG.setVolatile(receipts, MARK, mark & ~Mark.CLOSED);
  }

  public boolean moveHead(long from, long to) {
    return LONG.compareAndSet(ring, MARK, from, to);
  }

  boolean moveAcknowledged(long from, long to) {
    return LONG.compareAndSet(receipts, MARK, from, to);
  }

  public int credit() {
    return (int) (long) LONG.getVolatile(receipts, CREDIT);
  }

  public void setCredit(int total) {
    LONG.setVolatile(receipts, CREDIT, (long) total);
  }

  long requests() {
    return (long) LONG.getVolatile(ring, REQUESTS);
  }

  void setRequests(long count) {
    LONG.setVolatile(ring, REQUESTS, count);
  }

  long sleeps() {
    return (long) LONG.getVolatile(receipts, SLEEPS);
  }

  void setSleeps(long count) {
    LONG.setVolatile(receipts, SLEEPS, count);
  }

  /**
   * Whether a producer at {@code head} may write a message, however long. Any credit at all admits
   * one whole message.
   */
  public boolean hasRoom(long head, long acknowledged, int credit, int longest) {
    int used = Mark.bytesBetween(acknowledged, head);
    return credit - Mark.cost(head) > 0 && used >= 0 && used <= capacity - HEADER - longest;
  }

  /** Fills in the header of a record that is being prepared in an array. */
  public static void putHeader(byte[] records, int offset, int length, long stamp) {
    Bytes.putInt(records, offset, length);
    Bytes.putLong(records, offset + Integer.BYTES, stamp);
  }

  /** Copies bytes into the ring, so many bytes after a mark. */
  void put(long mark, int skipped, ByteBuffer source) {
    int index = (Mark.position(mark) + skipped) & (capacity - 1);
    int length = source.remaining();
    int first = Math.min(length, capacity - index);
    ring.put(RECORDS + index, source, source.position(), first);
    if (first < length) {
      ring.put(RECORDS, source, source.position() + first, length - first);
    }
  }

  /** The length of the message at a mark, or -1 if no message that ends by the head is there. */
  public int lengthAt(long mark, long head) {
    int index = Mark.position(mark) & (capacity - 1);
    int length =
        index <= capacity - HEADER ? ring.getInt(RECORDS + index) : Bytes.getInt(header(mark), 0);
    int available = Mark.bytesBetween(mark, head);
    return length >= Envelope.SIZE
            && available >= 0
            && available <= capacity
            && length <= available - HEADER
        ? length
        : -1;
  }

  /**
   * When the record at a mark was sent, by {@link System#nanoTime}, which the processes of one host
   * share. It orders the records of different rings. A linked path has a {@link RecordSeal} there
   * instead.
   */
  public long stampAt(long mark) {
    return Bytes.getLong(header(mark), Integer.BYTES);
  }

  public void setStamp(long mark, long stamp) {
    Bytes.putLong(header, 0, stamp);
    put(mark, Integer.BYTES, ByteBuffer.wrap(header, 0, Long.BYTES));
  }

  private byte[] header(long mark) {
    get(Mark.position(mark), header, 0, HEADER);
    return header;
  }

  /** Copies the message at a mark to the start of an array. Check it only afterwards. */
  public void copyMessage(long mark, byte[] into, int length) {
    copyMessage(mark, into, 0, length);
  }

  void copyMessage(long mark, byte[] into, int offset, int length) {
    get(Mark.position(mark) + HEADER, into, offset, length);
  }

  private void get(int position, byte[] into, int offset, int length) {
    int index = position & (capacity - 1);
    int first = Math.min(length, capacity - index);
    ring.get(RECORDS + index, into, offset, first);
    if (first < length) {
      ring.get(RECORDS, into, offset + first, length - first);
    }
  }
}
