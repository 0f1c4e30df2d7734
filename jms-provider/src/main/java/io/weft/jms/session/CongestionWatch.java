package io.weft.jms.session;

import io.weft.client.ConnectionCounters;
import io.weft.client.ConnectionCounters.Count;
import io.weft.client.Provider;
import io.weft.core.protocol.Lag;
import io.weft.core.wait.Quietly;
import io.weft.jms.congestion.Congestion;
import io.weft.jms.congestion.CongestionListener;
import io.weft.jms.congestion.SubscriberLag;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The thread that tells one listener of a connection's congestion. Any thread may call. */
final class CongestionWatch {
  private static final long INTERVAL_MILLIS = 500;

  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Map<Count, Long> told = new EnumMap<>(Count.class);
  private final Thread thread = new Thread(this::run, "weft-congestion");
  private final Provider provider;
  private final ConnectionCounters counts;
  private final CongestionListener listener;

  private record Report(
      List<SubscriberLag> getSubscribers,
      long getStalledSends,
      long getCreditStalls,
      long getLostNotices,
      long getLaps,
      long getSpills,
      long getMissedMessages)
      implements Congestion {}

  private record Behind(
      long getId,
      String getTopicName,
      String getClientID,
      boolean isOwn,
      long getMessages,
      long getBytes,
      long getMillis,
      long getSpilledBytes)
      implements SubscriberLag {}

  CongestionWatch(Provider provider, CongestionListener listener) {
    this.provider = provider;
    this.listener = listener;
    counts = provider.counters();
    Stream.of(Count.values()).forEach(count -> told.put(count, counts.get(count)));
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    boolean wasClear = true;
    while (pause()) {
      Congestion now = look();
      if (!(wasClear && now.isClear()) && stopped.getCount() > 0) {
        try {
          listener.onCongestion(now);
        } catch (RuntimeException e) {
          System.getLogger("io.weft.jms").log(Level.WARNING, "A congestion listener threw", e);
        }
      }
      wasClear = now.isClear();
    }
  }

  /** Waits for one interval, and returns whether to continue. */
  private boolean pause() {
    // Clear the interrupt flag, which a listener may have left set. Only stop() ends this thread.
    Thread.interrupted();
    try {
      return !stopped.await(INTERVAL_MILLIS, TimeUnit.MILLISECONDS) && !counts.hasEnded();
    } catch (InterruptedException e) {
      return true;
    }
  }

  private Congestion look() {
    List<Lag> lags = provider.lags(INTERVAL_MILLIS);
    return new Report(
        lags.stream().filter(Lag::behind).map(CongestionWatch::describe).toList(),
        counts.get(Count.STALLED_SENDS),
        sinceLastReport(Count.CREDIT_STALLS),
        sinceLastReport(Count.LOST_NOTICES),
        sinceLastReport(Count.LAPS),
        sinceLastReport(Count.SPILLS),
        sinceLastReport(Count.MISSED));
  }

  private static SubscriberLag describe(Lag lag) {
    return new Behind(
        lag.subscriber(),
        lag.topic().name(),
        lag.clientId(),
        lag.own(),
        lag.messages(),
        lag.bytes(),
        lag.millis(),
        lag.spilled());
  }

  private long sinceLastReport(Count count) {
    long now = counts.get(count);
    return now - Objects.requireNonNull(told.put(count, now));
  }

  /** Stops the thread, and waits briefly for a listener call that is under way. */
  void stop() {
    stopped.countDown();
    if (!thread.equals(Thread.currentThread())) {
      Quietly.join(thread, Provider.PATIENCE_MILLIS);
    }
  }
}
