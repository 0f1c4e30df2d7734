package io.weft.node.topic;

import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.core.ring.LogRecord;
import io.weft.core.ring.LogWriter;
import io.weft.core.settings.Printable;
import io.weft.core.settings.TopicRule;
import io.weft.node.turn.DeferredTask;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One topic's log for its plain subscribers: appends each message once, keeps what slow subscribers
 * still need, and announces the head. The newest bytes are in the ring. A page that is about to be
 * overwritten moves to the overflow if anyone still needs it, so a message larger than the ring
 * needs no special case. For the node's thread.
 */
public final class TopicLog {

  final TopicLogs logs;
  final Address topic;
  final LazyRing ring;
  final Overflow overflow;
  final int pageSize;
  private final List<SubscriberCursor> readers = new ArrayList<>();
  private final LogWriter writer;
  private final Notices notices;
  private final DeferredTask publish = new DeferredTask(this::publish);
  private TopicRule.Policy policy = TopicRule.Policy.SPILL;

  private long passed;

  /**
   * Messages that went by direct paths are missing at this position, up to the number {@link
   * #afterHole}. Earlier holes do not matter, since nobody may resume across this one.
   */
  private long hole = -1;

  private long afterHole;
  private long lostAt = Long.MIN_VALUE;
  private long sweptHead;
  private long busyAt;

  /**
   * Under the policy {@code drop}, how much to keep behind the ring for a record that is too large
   * for it.
   */
  private long slack;

  private long slackUntil;

  TopicLog(TopicLogs logs, Address topic, LazyRing ring) {
    busyAt = logs.scheduler.now();
    this.logs = logs;

    this.topic = topic;
    this.ring = ring;
    writer = new LogWriter(ring, logs.batcher, this::evict);
    pageSize = writer.pageSize();
    overflow = new Overflow(logs, pageSize);
    notices = new Notices(logs.scheduler, ring, readers);
  }

  public void setPolicy(TopicRule.Policy slowSubscriber, boolean recordsInNotices) {
    policy = slowSubscriber;
    notices.setCarriesRecords(recordsInNotices);
  }

  public long head() {
    return writer.head();
  }

  public long messages() {
    return writer.messages();
  }

  /** The ring holds the log from here on, which is the start of a page. */
  long tail() {
    return writer.tail();
  }

  public boolean hasReaders() {
    return !readers.isEmpty();
  }

  public boolean hasRoom() {
    return (logs.isDiskKeepingUp() || overflow.isEmpty())
        && (policy != TopicRule.Policy.BLOCK
            || writer.head() - Math.min(writer.head(), oldestNeeded()) < ring.capacity() / 2);
  }

  /** Which limit keeps the log from having room, for an operator. */
  public String whyFull() {
    return logs.isDiskKeepingUp() || overflow.isEmpty()
        ? "a subscriber is half of ringSize behind, and its policy says block"
        : "the disk does not keep up with a slow subscriber's backlog";
  }

  /**
   * Whether a quick subscriber is over half a ring behind, and so about to spill. A slow one never
   * holds back a publisher.
   */
  public boolean isCatchingUp() {
    boolean catchingUp = false;
    for (int i = 0; i < readers.size() && policy == TopicRule.Policy.SPILL; i++) {
      SubscriberCursor reader = readers.get(i);
      catchingUp |= reader.pace.isQuick() && writer.head() - reader.keep() > ring.capacity() / 2;
    }
    return catchingUp;
  }

  public Stream<SubscriberCursor> readers() {
    return readers.stream();
  }

  /** The messages that the log's subscribers had read or skipped when they were last counted. */
  public long passed() {
    return passed;
  }

  /** The statistics of the log's slowest subscriber, with totals that continue from the topic's. */
  public NodeSnapshot.Flow flow(long published, long passedEarlier) {
    long depth = 0;
    long bytes = 0;
    long millis = 0;
    for (SubscriberCursor reader : readers) {
      Lag lag = reader.lag(0);
      passed += reader.advanceTo(writer.messages() - lag.messages());
      depth = Math.max(depth, lag.messages());
      bytes = Math.max(bytes, lag.bytes());
      millis = Math.max(millis, lag.millis());
    }
    return new NodeSnapshot.Flow(
        depth, bytes, millis, readers.size(), published, passedEarlier + passed);
  }

  public void append(byte[] message, int offset, int length, long accepted, long origin) {
    if (length > ring.capacity() / 2) {
      slack = Math.max(writer.head() < slackUntil ? slack : 0, 2L * length);
      slackUntil = writer.head() + length + slack + ring.capacity();
    }
    writer.append(message, offset, length, accepted, origin);
    logs.scheduler.soon(publish);
  }

  /** Passes over messages that every subscriber has had by a direct path. */
  public void skip(long count) {
    if (count > 0) {
      writer.skipNumbers(count);
      hole = writer.head();
      afterHole = writer.messages();
    }
  }

  /** Whether the log lacks messages for a subscriber that asks to resume. */
  boolean hasHoleAfter(Request.Subscribe call) {
    return call.position() <= hole && (call.passed().isEmpty() || call.passed().get(0) < afterHole);
  }

  /** Notes that a subscriber has lost its link, and may come back for what it has missed. */
  public void onSubscriberLost() {
    lostAt = logs.scheduler.now();
  }

  /** When that last happened. */
  public long lostAt() {
    return lostAt;
  }

  /** Counts the messages before this number as read by a subscriber. */
  public void countRead(SubscriberCursor reader, long number) {
    passed += reader.advanceTo(number);
  }

  /** Copies bytes that are in the ring. */
  void read(long position, byte[] target, int offset, int length) {
    writer.read(position, target, offset, length);
  }

  /** Publishes the head, so that subscribers that read the ring directly see every record. */
  void publishHead() {
    writer.publish();
  }

  private void evict(long page) {
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).onEviction(page);
    }
    if (oldestKept(page + pageSize) >= page + pageSize) {
      trim();
      return;
    }
    if (policy == TopicRule.Policy.SPILL && oldestNeeded() < page - logs.spillLimit) {
      failBefore(
          page - logs.spillLimit,
          "it fell more than spillLimit (" + Printable.size(logs.spillLimit) + ") behind");
    }
    if (policy == TopicRule.Policy.SPILL && !overflow.hasRoom()) {
      failBefore(oldestNeeded() + 1, "the node's heap has no room to keep track of its backlog");
    }
    byte[] bytes = new byte[pageSize];
    ring.read(page, bytes, 0, pageSize);
    long first = writer.firstRecordIn(page);
    overflow.add(
        page,
        bytes,
        first >= page ? positionAt(first) : null,
        failure ->
            failBefore(
                page + pageSize,
                "its backlog could not be written to disk: " + Printable.reason(failure)));
    trim();
  }

  private void failBefore(long position, String reason) {
    for (SubscriberCursor reader : List.copyOf(readers)) {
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

  /** From where the log is kept, when the ring starts at {@code tail}. */
  private long oldestKept(long tail) {
    return policy == TopicRule.Policy.DROP
        ? Math.max(oldestNeeded(), tail - (writer.head() < slackUntil ? slack : 0))
        : oldestNeeded();
  }

  /** Frees the overflow that no subscriber needs, or that the policy does not keep. */
  void trim() {
    if (!overflow.isEmpty()) {
      overflow.dropBefore(oldestKept(tail()));
    }
  }

  /** Reads the header of a record that is in the ring. */
  RecordPosition positionAt(long position) {
    if (position == writer.head()) {
      return new RecordPosition(writer.head(), writer.messages(), logs.scheduler.now());
    }
    byte[] header = new byte[LogRecord.HEADER + Envelope.SIZE];
    read(position, header, 0, header.length);
    long due = Envelope.deliveryTime(header, LogRecord.HEADER);
    long accepted = LogRecord.accepted(header, 0) / 1_000_000;
    boolean delayed = due > Envelope.timestamp(header, LogRecord.HEADER);
    return new RecordPosition(
        position, LogRecord.number(header, 0), delayed ? Math.max(accepted, due) : accepted);
  }

  /**
   * Where an overtaken subscriber resumes: half a ring back, so that it is not overtaken at once.
   */
  RecordPosition placeToResume(long after) {
    for (long page = Math.max(tail(), (writer.head() - ring.capacity() / 2) & -pageSize);
        page < writer.head();
        page += pageSize) {
      if (writer.firstRecordIn(page) >= page) {
        return positionAt(writer.firstRecordIn(page));
      }
    }
    if (writer.lastRecord() >= tail()) {
      return positionAt(writer.lastRecord());
    }
    return writer.lastRecord() > after && overflow.holds(writer.lastRecord() & -pageSize)
        ? new RecordPosition(writer.lastRecord(), writer.messages() - 1, logs.scheduler.now())
        : positionAt(writer.head());
  }

  /** Housekeeping, about once a second. */
  public void sweep() {
    boolean busy = writer.head() != sweptHead;
    sweptHead = writer.head();
    busyAt = busy ? logs.scheduler.now() : busyAt;
    boolean idle = logs.scheduler.now() - busyAt >= logs.idleMillis;
    readers.forEach(reader -> reader.sweep(busy, idle));
    notices.sweep();
  }

  private void publish() {
    if (!readers.isEmpty()) {
      publishHead();
      notices.announce();
    }
  }

  void add(SubscriberCursor reader) {
    readers.add(reader);
  }

  void remove(SubscriberCursor reader) {
    passed += reader.advanceTo(writer.messages() - reader.lag(0).messages());
    readers.remove(reader);
    notices.onSubscriberLeft();
    notices.regroup();
    trim();
  }

  /** Regroups the notices, after a subscriber's announcer has changed. */
  void regroup() {
    notices.regroup();
    logs.scheduler.soon(publish);
  }

  /** Frees the ring of a log that has no subscribers. */
  public void close() {
    logs.free(ring);
  }
}
