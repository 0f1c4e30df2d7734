package io.weft.node.topic;

import io.weft.core.message.Address;
import io.weft.core.ring.LogRecord;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.node.turn.Chore;
import java.util.ArrayList;
import java.util.List;

/**
 * One topic's messages, each written once for all its subscribers. The newest bytes are in the
 * ring. A page that is about to be overwritten moves to the overflow if anyone still needs it, so a
 * message larger than the ring needs no special case. For the node's thread.
 */
public final class TopicLog {
  final Logs logs;
  final Address topic;
  final Ring ring;
  final Overflow overflow;
  final int pageSize;
  private final List<Reader> readers = new ArrayList<>();
  private final Notices notices;
  private final Chore publish = new Chore(this::publish);
  private long head;
  private long messages;

  TopicLog(Logs logs, Address topic, Ring ring) {
    this.logs = logs;
    this.topic = topic;
    this.ring = ring;
    pageSize = Math.min(SpillFile.PLACE, ring.capacity() / 4);
    overflow = new Overflow(logs, pageSize);
    notices = new Notices(logs.agenda, ring, readers);
  }

  long head() {
    return head;
  }

  long messages() {
    return messages;
  }

  /** The ring holds the log from here on, which is the start of a page. */
  long tail() {
    return Math.max(0, ((head + pageSize - 1) & -pageSize) - ring.capacity());
  }

  public boolean hasReaders() {
    return !readers.isEmpty();
  }

  public boolean hasRoom() {
    return logs.isDiskKeepingUp();
  }

  public void append(byte[] message, int length, long accepted, long origin) {
    LogRecord.writeHeader(logs.header, length, head, messages++, accepted, origin);
    LogRecord.seal(logs.crc, logs.header, message, 0);
    write(logs.header, LogRecord.HEADER);
    write(message, length);
    logs.agenda.soon(publish);
  }

  private void write(byte[] bytes, int length) {
    for (int done = 0; done < length; ) {
      int inPage = (int) head & (pageSize - 1);
      if (inPage == 0 && head >= ring.capacity()) {
        evict(head - ring.capacity());
      }
      int step = Math.min(length - done, pageSize - inPage);
      ring.write(head, bytes, done, step);
      head += step;
      done += step;
    }
  }

  private void evict(long page) {
    if (oldestNeeded() >= page + pageSize) {
      return;
    }
    failBefore(
        page - logs.spillLimit,
        "it fell more than spillLimit (" + Printable.size(logs.spillLimit) + ") behind");
    byte[] bytes = new byte[pageSize];
    ring.read(page, bytes, 0, pageSize);
    overflow.add(
        page,
        bytes,
        failure ->
            failBefore(
                page + pageSize,
                "its backlog could not be written to disk: " + Printable.reason(failure)));
    trim();
  }

  private void failBefore(long position, String reason) {
    for (Reader reader : List.copyOf(readers)) {
      if (reader.keep() < position) {
        reader.fail(reason);
      }
    }
  }

  private long oldestNeeded() {
    long oldest = Long.MAX_VALUE;
    for (int i = 0; i < readers.size(); i++) {
      oldest = Math.min(oldest, readers.get(i).keep());
    }
    return oldest;
  }

  /** Frees the overflow that nobody needs. */
  void trim() {
    overflow.dropBefore(oldestNeeded());
  }

  private void publish() {
    if (!readers.isEmpty()) {
      ring.publish(head);
      notices.announce();
    }
  }

  void add(Reader reader) {
    readers.add(reader);
  }

  void remove(Reader reader) {
    readers.remove(reader);
    notices.regroup();
    trim();
  }

  /** A reader has a new way to hear of the head. */
  void regroup() {
    notices.regroup();
    logs.agenda.soon(publish);
  }

  /** Frees the ring of a log that has no readers. */
  public void close() {
    logs.free(ring);
  }
}
