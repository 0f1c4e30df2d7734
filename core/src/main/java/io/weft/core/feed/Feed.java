package io.weft.core.feed;

import io.weft.core.codec.MalformedException;
import io.weft.core.ring.LogRecord;
import io.weft.core.transport.RingView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic's log, record by record, for one plain subscriber.
 *
 * <p>If the feed has a view of the ring, it reads from there, and accepts a record only if its
 * position and checksum are right. If it has no view, or the writer has overwritten the bytes, it
 * fetches them over the link, which is trusted. Like its link, it is used by one thread at a time.
 */
public final class Feed implements AutoCloseable {
  /** Sends a {@code FETCH} frame. */
  public interface Fetcher {
    void fetch(long keep, long from, long until);
  }

  private static final int SMALL = 4096;

  private final CRC32C crc = new CRC32C();
  private final Fetcher fetcher;
  private final int ringCapacity;
  private int window;
  private final int largestRecord;
  private IntPredicate hasRoom = length -> true;
  private @Nullable RingView view;
  private @Nullable NoticeSeal seal;

  private byte[] bytes = new byte[SMALL];
  private ByteBuffer target = ByteBuffer.wrap(bytes);
  private int start;
  private int end;

  /** The log position of {@code bytes[start]}. */
  private long position;

  /** Buffered bytes before this log position came over the link. */
  private long trusted;

  private long requested;
  private long reported;
  private long confirmedHead;
  private long head;

  /**
   * The message of the next record, if that is larger than the window and was granted memory. It is
   * read straight into an array of its own, and only its header stays in {@link #bytes}.
   */
  private byte @Nullable [] large;

  private int largeFilled;

  /**
   * True between {@link #rewind} and {@link #resume}, while bytes from cancelled fetches may still
   * arrive and are ignored.
   */
  private boolean rewinding;

  /**
   * Starts at a record's position.
   *
   * @param window the most bytes to buffer at once, unless one record is larger
   */
  public Feed(Fetcher fetcher, long position, int ringCapacity, int window, int maxMessageSize) {
    this.fetcher = fetcher;
    this.position = position;
    this.ringCapacity = ringCapacity;
    this.window = window;
    largestRecord = LogRecord.HEADER + maxMessageSize;
    reported = position;
  }

  /**
   * Sets the callback that must grant memory, given the record's length, before a record that is
   * larger than the window is read. While it refuses, {@link #peek} finds nothing.
   */
  public void askBeforeLarge(IntPredicate owner) {
    hasRoom = owner;
  }

  public int window() {
    return window;
  }

  public void setWindow(int bytes) {
    window = bytes;
  }

  /** Whether more than half a window of the log is unread, so that a larger window would help. */
  public boolean isBeyondWindow() {
    return head - position > window / 2;
  }

  /**
   * Drops all buffered bytes. The caller must tell the node to cancel the outstanding fetches, and
   * call {@link #resume} once it has.
   */
  public void rewind() {
    report();
    rewinding = true;
    start = end;
    trusted = position;
    requested = position;
    dropLarge();
    moveTo(new byte[SMALL]);
  }

  public void resume() {
    rewinding = false;
  }

  public boolean isRewinding() {
    return rewinding;
  }

  /**
   * Skips, without reading it, the record that was refused memory. Call {@link #rewind} next.
   *
   * @return false if nothing was skipped, because the record's header came from the ring and must
   *     first be fetched over the link
   */
  public boolean passUnread() {
    if (trusted < position + LogRecord.HEADER) {
      distrust();
      return false;
    }
    position += LogRecord.length(bytes, start);
    return true;
  }

  /** Reads from the ring from now on. The feed closes the view. */
  public void use(RingView ring) {
    view = ring;
  }

  /** Takes the records that multicast notices carry under this seal, in place of reading them. */
  public void unsealWith(NoticeSeal newSeal) {
    seal = newSeal;
  }

  /** Closes the view, if there is one, and fetches over the link from now on. */
  public void dropView() {
    if (view != null) {
      dropUntrusted();
      close();
    }
  }

  /** Skips to a later record, because the node no longer has the records before it. */
  public void skipTo(long later) {
    if (later <= fetched() || requested <= fetched()) {
      throw new MalformedException("a skip to log position " + later + " that answers no fetch");
    }
    position = later;
    trusted = later;
    start = end;
    dropLarge();
    confirmHead(later);
  }

  /** Handles a {@code NOTICE} frame, whose bytes end at the head. */
  public void onNotice(long logHead, byte[] source, int offset, int length) {
    confirmHead(logHead);
    long lacking = logHead - fetched();
    if (lacking > 0 && lacking <= length) {
      takeUnasked(source, offset + length - (int) lacking, (int) lacking);
    }
  }

  /**
   * Takes the log's next bytes as if they had been read from the ring, unless they have no place
   * here now.
   */
  private boolean takeUnasked(byte[] source, int offset, int length) {
    if (rewinding || large != null || requested > fetched() || held() + length > window) {
      return false;
    }
    makeRoom(length);
    System.arraycopy(source, offset, bytes, end, length);
    end += length;
    head = Math.max(head, fetched());
    return true;
  }

  private void confirmHead(long logHead) {
    confirmedHead = Math.max(confirmedHead, logHead);
    head = Math.max(head, logHead);
  }

  /** Handles a {@code LOG} frame. */
  public void onLog(long logHead, long from, byte[] source, int offset, int length) {
    confirmHead(logHead);
    if (length > 0 && !rewinding) {
      if (from != fetched() || from + length > requested) {
        throw new MalformedException("log bytes at " + from + " that were not asked for");
      }
      int ofLarge = Math.min(length, lackingInLarge());
      if (large != null) {
        System.arraycopy(source, offset, large, largeFilled, ofLarge);
        largeFilled += ofLarge;
      }
      makeRoom(length - ofLarge);
      System.arraycopy(source, offset + ofLarge, bytes, end, length - ofLarge);
      end += length - ofLarge;
      trusted = fetched();
    }
  }

  /**
   * Finds the next record, without advancing past it.
   *
   * @return its offset in {@link #bytes}, or -1 if it has not come yet
   */
  public int peek() throws IOException {
    while (!rewinding) {
      int needed = LogRecord.HEADER;
      if (end - start >= needed) {
        needed = LogRecord.length(bytes, start);
        if (!isPlausible(needed)) {
          return distrust();
        }
        if (held() >= needed) {
          return position + needed <= trusted || isIntact() ? start : distrust();
        }
        if (needed > window && large == null && !admit(needed)) {
          return -1;
        }
      }
      if (!fill(needed)) {
        return -1;
      }
    }
    return -1;
  }

  private boolean isIntact() {
    return large == null
        ? LogRecord.isIntact(crc, bytes, start)
        : LogRecord.isIntact(crc, bytes, start, large);
  }

  /** Asks for a large record's memory. The owner may answer by widening the window instead. */
  private boolean admit(int length) {
    if (!hasRoom.test(length)) {
      return false;
    }
    if (length > window) {
      large = new byte[length - LogRecord.HEADER];
      largeFilled = end - start - LogRecord.HEADER;
      end -= largeFilled;
      System.arraycopy(bytes, end, large, 0, largeFilled);
    }
    return true;
  }

  private int lackingInLarge() {
    return large == null ? 0 : large.length - largeFilled;
  }

  private void dropLarge() {
    large = null;
    largeFilled = 0;
  }

  /**
   * The buffer that holds the header that {@link #peek} found, valid until the next call that
   * changes this feed. The message follows the header, unless it is a {@link #largeMessage}.
   */
  public byte[] bytes() {
    return bytes;
  }

  /** The message of the record that {@link #peek} found, if it has an array of its own. */
  public byte @Nullable [] largeMessage() {
    return large;
  }

  /** The message of the record that {@link #peek} found, in an array that the caller may keep. */
  public byte[] message() {
    return large != null
        ? large
        : Arrays.copyOfRange(
            bytes, start + LogRecord.HEADER, start + LogRecord.length(bytes, start));
  }

  /** Advances past the record that {@link #peek} found. */
  public void advance() {
    int length = LogRecord.length(bytes, start);
    start += length - largeFilled;
    position += length;
    if (large != null) {
      dropLarge();
    }
    if (position - reported >= window / 4 && (view == null || isLapped())) {
      fetchUntil(position + window);
    } else if (position - reported >= ringCapacity / 4) {
      report();
    }
  }

  /** Reports the position to the node, if it has changed since the last report. */
  public void report() {
    if (reported != position) {
      reported = position;
      fetcher.fetch(position, 0, 0);
    }
  }

  /** Whether the log is known to go on past the position. */
  public boolean isBehind() {
    return position < Math.max(confirmedHead, view == null ? 0 : view.head());
  }

  /** A copy of the next record's header, for a record that has been refused memory. */
  public byte[] nextHeader() {
    return Arrays.copyOfRange(bytes, start, start + LogRecord.HEADER);
  }

  /** Where the next record starts. */
  public long position() {
    return position;
  }

  /** The highest head that the node has named over the link. */
  public long confirmedHead() {
    return confirmedHead;
  }

  /**
   * Whether the next bytes to request have already left the ring, so that they can be fetched over
   * the link ahead of need.
   */
  private boolean isLapped() {
    return requested > position && confirmedHead - requested > ringCapacity;
  }

  private int held() {
    return end - start + largeFilled;
  }

  private long fetched() {
    return position + held();
  }

  private boolean isPlausible(int length) {
    return LogRecord.position(bytes, start) == position
        && length >= LogRecord.HEADER
        && length <= largestRecord
        && position + length <= head;
  }

  private boolean fill(int needed) throws IOException {
    if (requested > fetched()) {
      return false;
    }
    if (view == null) {
      request(needed);
      return false;
    }
    head = Math.max(head, view.head());
    long behind = head - fetched();
    if (behind > ringCapacity) {
      dropUntrusted();
      request(needed);
      return false;
    }
    if (behind <= 0) {
      return false;
    }
    byte[] carried = seal == null ? null : seal.take(view, fetched());
    return (carried != null && takeUnasked(carried, 0, carried.length))
        || readRing(view, (int) Math.min(behind, window)) > 0;
  }

  private int readRing(RingView ring, int length) throws IOException {
    if (large != null) {
      int count =
          ring.read(
              fetched(), ByteBuffer.wrap(large, largeFilled, Math.min(length, lackingInLarge())));
      largeFilled += count;
      return count;
    }
    makeRoom(length);
    int count = ring.read(fetched(), target.limit(end + length).position(end));
    end += count;
    return count;
  }

  /**
   * Drops the unverified bytes and fetches them over the link, after a torn read of the ring or a
   * false notice. Returns -1.
   */
  private int distrust() {
    if (fetched() <= trusted) {
      throw new MalformedException("a damaged record at " + position + " of a topic's log");
    }
    dropUntrusted();
    request(window);
    return -1;
  }

  private void dropUntrusted() {
    int kept = (int) Math.max(0, trusted - position);
    if (kept < LogRecord.HEADER) {
      // The length that the large array was made for came from the ring too.
      dropLarge();
    }
    largeFilled = Math.max(0, Math.min(largeFilled, kept - LogRecord.HEADER));
    end = start + kept - largeFilled;
    head = confirmedHead;
    if (view != null) {
      view.forgetHead();
    }
  }

  private void request(int needed) {
    fetchUntil(position + Math.max(needed, view == null ? window : held() + window));
  }

  private void fetchUntil(long until) {
    requested = Math.max(requested, until);
    reported = position;
    fetcher.fetch(position, fetched(), requested);
  }

  private void makeRoom(int length) {
    int held = end - start;
    // Moving a few bytes to the buffer's start is cheaper than appending into uncached memory.
    if (held > start / 16 && length <= bytes.length - end) {
      return;
    }
    int needed = held + length;
    boolean outgrown = needed > bytes.length || held > bytes.length / 2;
    boolean oversized = held == 0 && bytes.length > 8L * Math.max(window, length);
    boolean replaced = outgrown || oversized;
    moveTo(replaced ? new byte[(int) Math.min(Integer.MAX_VALUE - 16, 2L * needed)] : bytes);
  }

  private void moveTo(byte[] buffer) {
    System.arraycopy(bytes, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    if (buffer != bytes) {
      bytes = buffer;
      target = ByteBuffer.wrap(bytes);
    }
  }

  @Override
  public void close() {
    if (view != null) {
      view.close();
      view = null;
    }
  }
}
