package io.weft.core.hello;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Deadline;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this process has learned of the replicas behind one URL. All its connections to that URL
 * share it, so a new one still gets through when the URL's own hosts are gone. What it knows of
 * leaders is kept by partition. Any thread may call.
 */
public final class KnownGroup {
  private static final int MOST_URLS = 1024;

  /** How long a leader that could not be reached is taken to be out of reach still. */
  private static final long RELAY_MILLIS = 60_000;

  private static final Map<List<Endpoint>, KnownGroup> ALL = new ConcurrentHashMap<>();

  /** The addresses of a group's replicas, as HOST:PORT. Only nodes of that group may be at them. */
  record Members(long group, List<String> addresses) {}

  private record OutOfReach(String leader, Deadline until) {}

  private record Unreached(String leader, long sinceNanos) {}

  private final Map<Integer, Unreached> unreached = new ConcurrentHashMap<>();
  private volatile Members members = new Members(0, List.of());
  private final Map<Integer, OutOfReach> outOfReach = new ConcurrentHashMap<>();

  private KnownGroup() {}

  public static KnownGroup behind(List<Endpoint> url) {
    if (ALL.size() >= MOST_URLS) {
      ALL.clear();
    }
    return ALL.computeIfAbsent(url, unknown -> new KnownGroup());
  }

  /** Those that a leader gave last, as HOST:PORT. */
  public List<String> addresses() {
    return members.addresses();
  }

  Members members() {
    return members;
  }

  /** Takes a leader's list, or with a group of 0 learns that the URL leads to a single node. */
  public void learn(long group, List<String> addresses) {
    members = new Members(group, addresses.stream().limit(ReplicaList.MOST + 1).toList());
  }

  /**
   * Notes that a leader was not reached, and tells whether that has been so since before a time.
   */
  boolean wasMissed(int partition, String leader, long beforeNanos) {
    Unreached last = unreached.get(partition);
    if (last != null && last.leader().equals(leader)) {
      return last.sinceNanos() - beforeNanos < 0;
    }
    unreached.put(partition, new Unreached(leader, System.nanoTime()));
    return false;
  }

  void onLeaderReached(int partition) {
    unreached.remove(partition);
  }

  void onRelayed(int partition, String leader) {
    if (!isOutOfReach(partition, leader)) {
      outOfReach.put(partition, new OutOfReach(leader, Deadline.afterMillis(RELAY_MILLIS)));
    }
  }

  boolean isOutOfReach(int partition, String leader) {
    OutOfReach last = outOfReach.get(partition);
    return last != null && last.leader().equals(leader) && !last.until().hasPassed();
  }
}
