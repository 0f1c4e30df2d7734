package io.weft.it.startup;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Virtual milliseconds. Steps that are due together run in the order in which they were given. */
final class Timeline {
  private final TreeMap<Long, List<Runnable>> steps = new TreeMap<>();
  private long now;

  long now() {
    return now;
  }

  void after(long millis, Runnable step) {
    steps.computeIfAbsent(now + millis, unused -> new ArrayList<>()).add(step);
  }

  void runToEnd() {
    while (!steps.isEmpty()) {
      now = steps.firstKey();
      steps.pollFirstEntry().getValue().forEach(Runnable::run);
    }
  }
}
