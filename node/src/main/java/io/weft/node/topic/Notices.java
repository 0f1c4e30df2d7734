package io.weft.node.topic;

import io.weft.core.feed.NoticeSeal;
import io.weft.core.transport.Announcer;
import io.weft.node.turn.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells a topic's subscribers that its log has grown, by multicast, by doorbell or over their
 * links. Those that share an announcer are told once. A notice that can be lost is repeated with
 * back-off, and backed up over the links a few times a second. If the topic's policy says so, a
 * multicast notice carries the newest records.
 */
final class Notices {
  private static final long BACKUP_MILLIS = 250;

  private final List<Announcer> announcers = new ArrayList<>();
  private final Scheduler scheduler;
  private final LazyRing ring;
  private final List<SubscriberCursor> readers;
  private final Runnable repeat = this::repeat;
  private final Runnable backUp = this::backUp;
  private boolean lossy;
  private boolean carriesRecords;

  /** A client of an earlier release would not hear a notice that carries records. */
  private boolean allTakeRecords;

  /** Made when a notice first carries records. */
  private @Nullable NoticeSeal seal;

  private boolean isKeyKnownOutside;
  private long announcedHead;
  private long announcedAt;
  private boolean repeating;
  private boolean backingUp;

  Notices(Scheduler scheduler, LazyRing ring, List<SubscriberCursor> readers) {
    this.scheduler = scheduler;
    this.ring = ring;
    this.readers = readers;
  }

  void regroup() {
    announcers.clear();
    readers.stream()
        .map(SubscriberCursor::announcer)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(announcers::add);
    lossy = announcers.stream().anyMatch(Announcer::isLossy);
    allTakeRecords =
        readers.stream()
            .allMatch(reader -> !reader.hasLossyAnnouncer() || reader.sink().takesNoticeRecords());
  }

  void setCarriesRecords(boolean value) {
    carriesRecords = value;
  }

  /** One who has left may lose the right to subscribe, and would still hear the multicast. */
  void onSubscriberLeft() {
    isKeyKnownOutside = seal != null;
  }

  /** Called about once a second, which bounds how often every subscriber is sent a new key. */
  void sweep() {
    if (isKeyKnownOutside) {
      isKeyKnownOutside = false;
      seal = null;
    }
  }

  void announce() {
    if (carriesRecords && lossy && allTakeRecords) {
      NoticeSeal current = seal == null ? NoticeSeal.withNewKey() : seal;
      seal = current;
      for (int i = 0; i < readers.size(); i++) {
        readers.get(i).giveKey(current);
      }
      current.announce(announcers, ring, announcedHead, ring.head());
    } else {
      for (int i = 0; i < announcers.size(); i++) {
        announcers.get(i).announce(ring.head());
      }
    }
    announcedHead = ring.head();
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).onHead();
    }
    announcedAt = scheduler.now();
    if (lossy && !repeating) {
      repeating = true;
      scheduler.at(announcedAt + 4, repeat);
    }
    if (lossy && !backingUp) {
      backingUp = true;
      scheduler.at(announcedAt + BACKUP_MILLIS, backUp);
    }
  }

  private void repeat() {
    long quiet = scheduler.now() - announcedAt;
    if (quiet >= 4) {
      announcers.stream().filter(Announcer::isLossy).forEach(each -> each.announce(ring.head()));
    }
    repeating = lossy && quiet < BACKUP_MILLIS / 4;
    if (repeating) {
      scheduler.at(scheduler.now() + Math.max(4, 3 * quiet), repeat);
    }
  }

  private void backUp() {
    backingUp = false;
    for (SubscriberCursor reader : readers) {
      if (reader.hasLossyAnnouncer()) {
        reader.notifyOverLink();
      }
    }
  }
}
