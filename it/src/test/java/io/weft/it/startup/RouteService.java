package io.weft.it.startup;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A subnet administrator that answers at a fixed rate, and refuses what its queue cannot hold. */
final class RouteService {
  static final int MILLIS_PER_ANSWER = 1;
  static final int QUEUE = 200;
  static final int WINDOW_MILLIS = 100;

  private final Map<Long, Integer> queriesByWindow = new HashMap<>();
  private final Timeline time;
  private int queued;
  private long freeAt;

  RouteService(Timeline time) {
    this.time = time;
  }

  /** Tells the asker, later, whether it got a path. */
  void query(Consumer<Boolean> asker) {
    queriesByWindow.merge(time.now() / WINDOW_MILLIS, 1, Integer::sum);
    if (queued == QUEUE) {
      time.after(1, () -> asker.accept(false));
      return;
    }
    queued++;
    freeAt = Math.max(freeAt, time.now()) + MILLIS_PER_ANSWER;
    time.after(
        freeAt - time.now(),
        () -> {
          queued--;
          asker.accept(true);
        });
  }

  int queries() {
    return queriesByWindow.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Queries a second, in the busiest window. */
  int peakRate() {
    return Collections.max(queriesByWindow.values()) * 1000 / WINDOW_MILLIS;
  }
}
