package io.weft.client.peer;

import io.weft.core.feed.NoticeSeal;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Multicasts the head of a publisher's ring. A notice can be lost, so the last one is repeated,
 * with back-off, while the topic is quiet.
 */
public final class HeadNotices {
  private static final int REPEATS = 3;
  private static final long FIRST_PAUSE_NANOS = 5_000_000;

  private final Announcer announcer;
  private final List<Announcer> announcers;
  private final @Nullable NoticeSeal seal;
  private final LongSupplier clock;
  private final LongConsumer setAlarm;
  private long head;
  private int repeats = REPEATS;
  private long repeatAt;
  private long alarmAt;

  /** {@code setAlarm} has the path polled at a time of the clock, which counts nanoseconds. */
  public HeadNotices(
      Announcer announcer, boolean carriesRecords, LongSupplier clock, LongConsumer setAlarm) {
    this.announcer = announcer;
    announcers = List.of(announcer);
    seal = carriesRecords ? NoticeSeal.withNewKey() : null;
    this.clock = clock;
    this.setAlarm = setAlarm;
    alarmAt = clock.getAsLong();
  }

  /**
   * The key of the records that the notices carry, if they do. A change of subscribers ends the
   * path, and the key with it.
   */
  byte @Nullable [] key() {
    return seal == null ? null : seal.key();
  }

  void announce(Ring records, long position) {
    if (seal == null) {
      announcer.announce(position);
    } else {
      seal.announce(announcers, records, head, position);
    }
    head = position;
    repeats = 0;
    scheduleRepeat(clock.getAsLong());
  }

  void repeatIfDue() {
    if (repeats == REPEATS) {
      return;
    }
    long now = clock.getAsLong();
    if (now - repeatAt >= 0) {
      repeats++;
      announcer.announce(head);
      scheduleRepeat(now);
    } else {
      keepAlarm(now);
    }
  }

  private void scheduleRepeat(long now) {
    repeatAt = now + (FIRST_PAUSE_NANOS << (2 * repeats));
    keepAlarm(now);
  }

  /** An earlier alarm is left to ring, so that a stream does not set one for each message. */
  private void keepAlarm(long now) {
    if (repeats < REPEATS && (now - alarmAt >= 0 || alarmAt - repeatAt > 0)) {
      alarmAt = repeatAt;
      setAlarm.accept(alarmAt);
    }
  }
}
