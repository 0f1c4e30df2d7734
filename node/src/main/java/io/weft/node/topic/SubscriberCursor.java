package io.weft.node.topic;

import io.weft.core.codec.MalformedException;
import io.weft.core.feed.NoticeSeal;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.NodeLink;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.ConsumerPace;
import io.weft.node.turn.DeferredTask;
import io.weft.node.turn.DeliverySink;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one plain subscriber: tracks its position in the log, and pushes it the bytes
 * that it fetches. For the node's thread.
 */
public final class SubscriberCursor {
  private static final long BEHIND_MILLIS = 1000;

  /** The most that is pushed at once while the connection writers are short of memory. */
  private static final int SHORT_PART = 4096;

  final ConsumerPace pace;
  private final int id;
  private final long name;
  private final TopicLog log;
  private final Client client;
  private final DeliverySink sink;
  private final RingLease ringLease;
  private final DeliverySink.LogSource fromRing;
  private final DeferredTask serve = new DeferredTask(this::serve);

  /** The ring's id as told to the client. It is 0 where an earlier client must report a gap. */
  private final long ringId;

  /** Adds what waits for the subscriber on a direct path to its lag. */
  private UnaryOperator<Lag> directLag = UnaryOperator.identity();

  private boolean open = true;
  private boolean spilling;
  private long keep;
  private long pushed;
  private long pushUntil;
  private long toldHead;
  private boolean owesNotice;
  private @Nullable NoticeSeal knownSeal;

  /** Messages before this number have been counted in {@link TopicLog#passed}. */
  private long counted;

  private final long numberAtOpen;

  /** The part of an overflow page that is being pushed; null while it is being read. */
  private byte @Nullable [] loaded;

  private long loadedFrom;
  private int loadedLength;

  /** The record at which the subscriber stood when the ring last overtook it. */
  private RecordPosition overtaken;

  /** The connection that a subscriber belongs to. */
  public record Client(long origin, String clientId, NodeLink link, DeliverySink sink) {}

  /** Starts where the call asks if the ring still holds that, else at the log's head. */
  public SubscriberCursor(Request.Subscribe call, TopicLog log, Client client) {
    id = call.consumer();
    name = log.logs.newReaderId();
    this.log = log;
    fromRing = log::read;
    pace = new ConsumerPace(log.logs.scheduler);
    this.client = client;
    sink = client.sink();
    ringLease = new RingLease(id, log, client.link(), sink);
    boolean resumes =
        call.ring() == log.ring.id()
            && call.position() >= log.tail()
            && call.position() <= log.head();
    boolean hasHole = resumes && log.hasHoleAfter(call);
    // A client of an earlier release sees a gap only in the position, or in a change of log.
    ringId = hasHole && call.passed().isEmpty() ? 0 : log.ring.id();
    keep = resumes && !hasHole ? call.position() : log.head();
    toldHead = log.head();
    overtaken = log.positionAt(keep);
    counted = overtaken.number();
    numberAtOpen = log.messages();
    log.add(this);
  }

  /** Offers the client the ring if its link can, and then says where the subscription starts. */
  public void start(Consumer<Reply> answer) {
    long position = keep;
    long head = log.head();
    long number = log.messages();
    long since = log.logs.scheduler.stamp();
    // The start may have waited for a hand-over, whose messages were read on their path.
    counted += number - numberAtOpen;
    ringLease.prepare(
        descriptor ->
            answer.accept(
                new Reply.Subscribed(
                    ringId, position, head, number, since, log.ring.capacity(), descriptor)));
  }

  /**
   * Notes whether the subscriber hears its announcer. While it does not, notices go over the link.
   */
  public void setHearsNotices(boolean hears) {
    ringLease.setHeard(hears);
    if (!hears) {
      notifyOverLink();
    }
  }

  /**
   * Tells the subscriber the key of the records in notices, unless it has that one or cannot use
   * it.
   */
  void giveKey(NoticeSeal seal) {
    if (!seal.equals(knownSeal) && hasLossyAnnouncer()) {
      knownSeal = seal;
      sink.tell(new Reply.NoticeKey(id, seal.key()));
    }
  }

  public void onRingClosed() {
    ringLease.onClosed();
  }

  public int id() {
    return id;
  }

  public DeliverySink sink() {
    return sink;
  }

  public void setDirectLag(UnaryOperator<Lag> addition) {
    directLag = addition;
  }

  public boolean isOpen() {
    return open;
  }

  /**
   * The subscriber's lag: exact for a position in the ring, and to within a page for one behind it.
   */
  public Lag lag(long askingOrigin) {
    RecordPosition place =
        keep >= log.tail() ? log.positionAt(keep) : log.overflow.firstIn(keep & -log.pageSize);
    if (place == null || place.position() < overtaken.position()) {
      place = overtaken;
    }
    long bytes = log.head() - keep;
    long millis = Math.max(0, log.logs.scheduler.now() - place.millis());
    return directLag.apply(
        new Lag(
            name,
            log.topic,
            client.clientId(),
            client.link().scheme(),
            client.origin() == askingOrigin,
            millis > BEHIND_MILLIS || bytes >= log.ring.capacity() / 2,
            Math.max(0, log.messages() - place.number()),
            bytes,
            millis,
            Math.max(0, log.tail() - Math.max(keep, log.overflow.start()))));
  }

  /**
   * Counts the messages before this number as passed, and returns how many of them are new to the
   * count.
   */
  long advanceTo(long number) {
    long step = Math.max(0, number - counted);
    counted += step;
    return step;
  }

  /** Notes the subscriber's record if it is in this page, which is about to leave the ring. */
  void onEviction(long page) {
    if ((keep & -log.pageSize) == page) {
      overtaken = log.positionAt(keep);
    }
  }

  void sweep(boolean busy, boolean idle) {
    ringLease.sweep(busy, idle);
    if (!ringLease.isShared() && toldHead < log.head()) {
      // A subscriber that has stopped fetching would not know that it lags.
      notifyOverLink();
    }
  }

  /** Takes in a {@code FETCH} frame. */
  public void fetch(long newKeep, long from, long until) {
    if (!open) {
      return;
    }
    if (newKeep < keep || newKeep > log.head() || (until > 0 && from < newKeep)) {
      throw new MalformedException("a fetch outside the log of " + log.topic);
    }
    pace.onConsumed(newKeep - keep);
    keep = newKeep;
    pushed = Math.max(pushed, Math.max(keep, from));
    pushUntil = Math.max(pushUntil, until);
    log.trim();
    log.logs.scheduler.soon(serve);
  }

  /**
   * Cancels the outstanding fetch, and moves the push position back to what the subscriber still
   * needs.
   */
  public void rewind() {
    pushed = keep;
    pushUntil = keep;
  }

  /** Sends the log's head at once, for a subscriber that must know whether there is more. */
  public void tellHead() {
    if (open) {
      push(0, fromRing);
    }
  }

  long keep() {
    return keep;
  }

  @Nullable Announcer announcer() {
    return ringLease.announcer();
  }

  boolean hasLossyAnnouncer() {
    Announcer announcer = announcer();
    return announcer != null && announcer.isLossy();
  }

  void onHead() {
    if (ringLease.needsNoticesOverLink()) {
      notifyOverLink();
    } else if (pushed < pushUntil) {
      log.logs.scheduler.soon(serve);
    }
  }

  void notifyOverLink() {
    owesNotice = true;
    log.logs.scheduler.soon(serve);
  }

  private void serve() {
    // Push at most one page at a time, so that the link's other consumers get their turns.
    if (open && hasMoreToPush() && sink.hasRoom(serve) && pushPart() && hasMoreToPush()) {
      log.logs.scheduler.soon(serve);
    }
    if (open && owesNotice && sink.hasRoom(serve)) {
      owesNotice = false;
      if (toldHead < log.head()) {
        sendNotice();
      }
    }
  }

  /** Sends a few new bytes with their notice, which spares the subscriber a Read's round trip. */
  private void sendNotice() {
    long length = log.head() - toldHead;
    if (length <= NoticeFrame.MOST_BYTES
        && toldHead >= log.tail()
        && pushUntil <= toldHead
        && ringLease.needsNoticesOverLink()
        && sink.takesNoticeRecords()) {
      log.publishHead();
      toldHead = log.head();
      sink.pushNotice(id, toldHead, (int) length, fromRing);
    } else {
      tellHead();
    }
  }

  private boolean hasMoreToPush() {
    return pushed < Math.min(pushUntil, log.head());
  }

  /** Pushes up to the end of one page; false if that page must first come from the disk. */
  private boolean pushPart() {
    long start = pushed & -log.pageSize;
    long end =
        sink.isShort() ? Math.min(start + log.pageSize, pushed + SHORT_PART) : start + log.pageSize;
    int length = (int) (Math.min(Math.min(pushUntil, log.head()), end) - pushed);
    if (pushed >= log.tail()) {
      expect(0, 0);
      spilling = false;
      push(length, fromRing);
    } else if (log.overflow.holds(start)) {
      byte[] bytes = loadUpTo(end);
      if (bytes == null) {
        return false;
      }
      length = (int) Math.min(length, loadedFrom + loadedLength - pushed);
      if (!spilling) {
        spilling = true;
        sink.tell(new Reply.Spilled(id));
      }
      push(
          length,
          (position, target, offset, count) ->
              System.arraycopy(bytes, (int) (position - loadedFrom), target, offset, count));
      sink.markLarge();
    } else {
      skip();
      return true;
    }
    pushed += length;
    if (pushed >= loadedFrom + loadedLength) {
      expect(0, 0);
    }
    return true;
  }

  private void skip() {
    overtaken = log.placeToResume(pushed);
    pushed = overtaken.position();
    ProcessMetric.SUBSCRIBER_SKIPS.add(1);
    sink.tell(new Reply.Skipped(id, pushed, overtaken.number()));
  }

  /** The overflow's bytes from what is to be pushed next, or null until they have been read. */
  private byte @Nullable [] loadUpTo(long end) {
    if (pushed < loadedFrom || pushed >= loadedFrom + loadedLength) {
      long from = pushed;
      int length = (int) (end - from);
      expect(from, length);
      log.overflow.load(
          from,
          length,
          bytes -> {
            if (loadedFrom == from && loadedLength == length) {
              loaded = bytes;
              log.logs.scheduler.soon(serve);
            }
          },
          failure -> {
            // A read that nobody waits for may have found its page gone.
            if (loadedFrom == from && loadedLength == length) {
              fail("its backlog could not be read from disk: " + Printable.reason(failure));
            }
          });
    }
    return loaded;
  }

  /**
   * Drops the overflow bytes that were loaded, and charges the memory account for the next range.
   */
  private void expect(long from, int length) {
    log.logs.account.charge(MemoryUse.OUTPUT, (long) length - loadedLength);
    loaded = null;
    loadedFrom = from;
    loadedLength = length;
  }

  private void push(int length, DeliverySink.LogSource source) {
    // Publish first: the subscriber may read the ring up to any head that a frame names.
    log.publishHead();
    toldHead = log.head();
    sink.pushLog(id, toldHead, pushed, length, source);
  }

  void fail(String reason) {
    if (open) {
      String text = "A subscriber to " + log.topic + " has been cut off, because " + reason;
      System.getLogger("io.weft.node").log(Level.WARNING, text);
      sink.tell(new Reply.ConsumerFailed(id, new Reply.Failed(ErrorCode.LIMIT, text)));
      ProcessMetric.SUBSCRIBERS_CUT_OFF.add(1);
      leaveLog();
    }
  }

  private void leaveLog() {
    open = false;
    expect(0, 0);
    log.remove(this);
  }

  /** Ends the subscription, once the client has stopped reading the ring or is gone. */
  public void close() {
    if (open) {
      leaveLog();
    }
    ringLease.close();
  }
}
