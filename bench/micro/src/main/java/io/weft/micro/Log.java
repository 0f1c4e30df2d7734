package io.weft.micro;

import io.weft.core.feed.Feed;
import io.weft.core.ring.LogRecord;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.fallback.memory.MemoryView;
import java.util.zip.CRC32C;

/** Writes records to a ring of its own, as the node does. For one thread. */
public final class Log {
  private final Ring ring;
  private final CRC32C crc = new CRC32C();
  private final byte[] header = new byte[LogRecord.HEADER];
  private long head;
  private long number;

  public Log(int capacity) {
    ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + capacity));
  }

  public void append(byte[] message) {
    LogRecord.writeHeader(header, message.length, head, number++, 0, 0);
    LogRecord.seal(crc, header, message, 0);
    ring.write(head, header, 0, header.length);
    ring.write(head + header.length, message, 0, message.length);
    head += header.length + message.length;
  }

  public void publish() {
    ring.publish(head);
  }

  /** A subscriber that starts at the log's first record, and reads the ring in place. */
  public Feed subscribe(Feed.Fetcher fetcher) {
    Feed feed = new Feed(fetcher, 0, ring.capacity(), ring.capacity(), ring.capacity());
    feed.use(new MemoryView(ring));
    return feed;
  }
}
