package io.weft.rdma.feed;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the notices of one series that have arrived, and those that are missing between them. A
 * notice that arrives late no longer counts as lost. One thread at a time may count, and any may
 * read.
 */
final class NoticeTally {
  private long lowest = Long.MAX_VALUE;
  private long highest = Long.MIN_VALUE;
  private final AtomicLong heard = new AtomicLong();
  private final AtomicLong lost = new AtomicLong();

  void count(long number) {
    lowest = Math.min(lowest, number);
    highest = Math.max(highest, number);
    long arrived = heard.getPlain() + 1;
    heard.setRelease(arrived);
    lost.setRelease(Math.max(0, highest - lowest + 1 - arrived));
  }

  long heard() {
    return heard.get();
  }

  long lost() {
    return lost.get();
  }
}
