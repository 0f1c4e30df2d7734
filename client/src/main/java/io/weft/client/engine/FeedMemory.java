package io.weft.client.engine;

import io.weft.core.feed.Feed;
import io.weft.core.protocol.Request;

/**
 * Keeps one feed within the client's memory account. Its window grows only with memory that is
 * free, and a record that is larger than the window waits for room.
 */
final class FeedMemory {
  private static final int SMALL_WINDOW = Reservation.UNCOUNTED / 2;

  /** After this many ticks without use, the feed releases memory that others need. */
  private static final int STALE_TICKS = 3;

  /**
   * How many times a record is tried, a second apart, while the application has filled the heap.
   */
  private static final int TRIES = 10;

  private final Inbox inbox;
  private final Engine engine;
  private final Feed feed;
  private final Reservation window;
  private final int largestWindow;

  /** The length of the large record that the feed is reading or waiting for, or 0. */
  private int wanted;

  private boolean granted;

  private long ticks;
  private long lookedAt;
  private long movedAt;
  private long position;
  private int failures;
  private long pausedUntil;

  FeedMemory(Inbox inbox, Feed feed) {
    this.inbox = inbox;
    this.feed = feed;
    engine = inbox.engine;
    largestWindow = Math.min(feed.window(), engine.memory.largestWindow());
    window = new Reservation(engine.memory.windows, () -> {});
    feed.setWindow(SMALL_WINDOW);
    if (!engine.memory.windows.isShort()) {
      tryWindow((int) Math.min(largestWindow, Math.max(SMALL_WINDOW, engine.memory.heap() / 128)));
    }
    feed.askBeforeLarge(this::admit);
  }

  /** A feed's buffer is about twice its window. */
  private boolean tryWindow(int size) {
    boolean held = window.tryHold(2L * size);
    if (held) {
      feed.setWindow(size);
    }
    return held;
  }

  private boolean admit(int length) {
    if (wanted == 0
        && length <= Math.min(largestWindow, engine.memory.heap() / 128)
        && tryWindow((int) Math.min(largestWindow, 2L * length))) {
      return true;
    }
    wanted = length;
    if (isTooLarge() || ticks < pausedUntil) {
      return false;
    }
    granted = inbox.awaitMemory(inbox.footprint(length));
    return granted;
  }

  /** Whether the next record must be skipped, because the heap has no room for it. */
  boolean isTooLarge() {
    return wanted > 0 && (wanted > engine.memory.largest() || failures >= TRIES);
  }

  int wanted() {
    return wanted;
  }

  /** Called when the application asks for a message and the next record has not arrived. */
  void onDry() {
    lookedAt = ticks;
    if (feed.window() < largestWindow && wanted == 0 && feed.isBeyondWindow()) {
      tryWindow((int) Math.min(largestWindow, 2L * feed.window()));
    }
  }

  /** Called when the feed has moved past a record. */
  void onPassed() {
    wanted = 0;
    granted = false;
    failures = 0;
  }

  /** Called when an allocation fails because the application has filled the heap. */
  void onOutOfMemory() {
    failures += wanted > 0 ? 1 : 0;
    pausedUntil = ticks + 2;
    rewind();
  }

  /** Skips the record that {@link #isTooLarge}, unless its header must first be confirmed. */
  boolean passOver() {
    wanted = 0;
    if (!feed.passUnread()) {
      return false;
    }
    failures = 0;
    rewind();
    return true;
  }

  private void rewind() {
    wanted = 0;
    granted = false;

    feed.rewind();
    inbox.freeMemory();
    engine.call(new Request.Rewind(inbox.id), reply -> feed.resume());
  }

  /**
   * Whether a large record is being read or awaited, so that the inbox's reservation must not
   * change.
   */
  boolean isAmidLargeRecord() {
    return wanted > 0;
  }

  void tick() {
    ticks++;
    if (feed.position() != position) {
      position = feed.position();
      movedAt = ticks;
      lookedAt = ticks;
    }
    if (wanted > 0) {
      if (ticks - lookedAt >= STALE_TICKS && (!granted || engine.memory.receiving.isContended())) {
        rewind();
      }
      return;
    }

    // On a slow link a feed stands still while its fetch is under way, and must keep its window.
    boolean isAwaited = ticks - lookedAt < STALE_TICKS && feed.isBehind();
    if (ticks - movedAt >= STALE_TICKS
        && !isAwaited
        && feed.window() > SMALL_WINDOW
        && engine.memory.windows.isShort()
        && !feed.isRewinding()) {
      feed.setWindow(SMALL_WINDOW);
      window.hold(0);
      rewind();
    }
  }

  void close() {
    window.hold(0);
  }
}
