package io.weft.node.topic;

import io.weft.core.transport.Announcer;
import io.weft.node.turn.Agenda;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Tells a log's readers of its head: once for all those who share an announcer. A notice that can
 * be lost is repeated with back-off, and backed up over the links a few times a second.
 */
final class Notices {
  private static final long BACKUP_MILLIS = 250;

  private final List<Announcer> announcers = new ArrayList<>();
  private final Agenda agenda;
  private final LazyRing ring;
  private final List<Reader> readers;
  private final Runnable repeat = this::repeat;
  private final Runnable backUp = this::backUp;
  private boolean lossy;
  private long announcedAt;
  private boolean repeating;
  private boolean backingUp;

  Notices(Agenda agenda, LazyRing ring, List<Reader> readers) {
    this.agenda = agenda;
    this.ring = ring;
    this.readers = readers;
  }

  void regroup() {
    announcers.clear();
    readers.stream()
        .map(Reader::announcer)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(announcers::add);
    lossy = announcers.stream().anyMatch(Announcer::isLossy);
  }

  void announce() {
    for (int i = 0; i < announcers.size(); i++) {
      announcers.get(i).announce(ring.head());
    }
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).onHead();
    }
    announcedAt = agenda.now();
    if (lossy && !repeating) {
      repeating = true;
      agenda.at(announcedAt + 4, repeat);
    }
    if (lossy && !backingUp) {
      backingUp = true;
      agenda.at(announcedAt + BACKUP_MILLIS, backUp);
    }
  }

  private void repeat() {
    long quiet = agenda.now() - announcedAt;
    if (quiet >= 4) {
      announcers.stream().filter(Announcer::isLossy).forEach(each -> each.announce(ring.head()));
    }
    repeating = lossy && quiet < BACKUP_MILLIS / 4;
    if (repeating) {
      agenda.at(agenda.now() + Math.max(4, 3 * quiet), repeat);
    }
  }

  private void backUp() {
    backingUp = false;
    for (Reader reader : readers) {
      Announcer announcer = reader.announcer();
      if (announcer != null && announcer.isLossy()) {
        reader.notifyOverLink();
      }
    }
  }
}
