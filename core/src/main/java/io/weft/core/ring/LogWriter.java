package io.weft.core.ring;

import java.util.function.LongConsumer;

/**
 * Appends messages to a topic's log as {@link LogRecord}s, a page of the ring at a time. It knows
 * nothing of subscribers, time or threads, so any process that has a ring can host a log. For one
 * thread.
 */
public final class LogWriter {
  private static final int LARGEST_PAGE = 64 * 1024;

  private final RingBytes ring;
  private final RecordBatcher batcher;
  private final LongConsumer beforeOverwrite;
  private final int pageSize;

  /** For each page of the ring, the first record that starts in it; an older one if none does. */
  private final long[] firstRecords;

  private long head;
  private long messages;
  private long lastRecord;

  /**
   * {@code beforeOverwrite} is given the position of each page that is about to leave the ring, and
   * may still read it.
   */
  public LogWriter(RingBytes ring, RecordBatcher batcher, LongConsumer beforeOverwrite) {
    this.ring = ring;
    this.batcher = batcher;
    this.beforeOverwrite = beforeOverwrite;
    pageSize = Math.min(LARGEST_PAGE, ring.capacity() / 4);
    firstRecords = new long[ring.capacity() / pageSize];
  }

  public int pageSize() {
    return pageSize;
  }

  /** The position after the last byte. */
  public long head() {
    return head;
  }

  /** The ring holds the log from here on, which is the start of a page. */
  public long tail() {
    return Math.max(0, ((head + pageSize - 1) & -pageSize) - ring.capacity());
  }

  /** How many messages have been appended, which is the next one's number. */
  public long messages() {
    return messages;
  }

  /** Uses up the numbers of messages that reached all subscribers by another way. */
  public void skipNumbers(long count) {
    messages += count;
  }

  /** The position of the newest record. */
  public long lastRecord() {
    return lastRecord;
  }

  /**
   * The first record that starts in a page of the ring; a position before the page if none does.
   */
  public long firstRecordIn(long page) {
    return firstRecords[indexOf(page)];
  }

  private int indexOf(long position) {
    return (int) (position / pageSize % firstRecords.length);
  }

  /**
   * Appends a message, which may be larger than the ring. Readers see it after {@link #publish}.
   */
  public void append(byte[] message, int offset, int length, long accepted, long origin) {
    long position = head;
    int size = LogRecord.HEADER + length;
    int inPage = (int) head & (pageSize - 1);
    if (inPage > 0 && size <= Math.min(pageSize - inPage, RecordBatcher.CAPACITY)) {
      batcher.add(ring, message, offset, length, position, messages++, accepted, origin);
      head += size;
      noteRecord(position);
    } else {
      write(
          batcher.sealHeader(message, offset, length, position, messages++, accepted, origin),
          0,
          LogRecord.HEADER);
      noteRecord(position);
      write(message, offset, length);
    }
  }

  private void noteRecord(long position) {
    if ((position & -pageSize) > lastRecord) {
      firstRecords[indexOf(position)] = position;
    }
    lastRecord = position;
  }

  private void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      int inPage = (int) head & (pageSize - 1);
      if (inPage == 0 && head >= ring.capacity()) {
        beforeOverwrite.accept(head - ring.capacity());
      }
      int step = Math.min(length - done, pageSize - inPage);
      ring.write(head, bytes, offset + done, step);
      head += step;
      done += step;
    }
  }

  /** Copies bytes that are in the ring. */
  public void read(long position, byte[] target, int offset, int length) {
    batcher.flush();
    ring.read(position, target, offset, length);
  }

  /** Publishes the head, so that subscribers that read the ring directly see every record. */
  public void publish() {
    batcher.flush();
    ring.publish(head);
  }
}
