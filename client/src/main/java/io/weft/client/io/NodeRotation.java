package io.weft.client.io;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The order in which one connection tries a URL's nodes. One thread advances it; any may read it.
 */
public final class NodeRotation {
  private static final int MOST_GROUPS = 1024;

  /** Where this process last found each group's leader, so that a dead host delays it only once. */
  private static final Map<Group, Integer> LEADERS = new ConcurrentHashMap<>();

  private record Group(List<Endpoint> endpoints, int partition) {}

  private final List<Endpoint> endpoints;
  private volatile int current;
  private volatile int partition;

  /** A round tries this node, and then the others from the start of the list. */
  private int preferred;

  private boolean begun;
  private boolean randomized;

  public NodeRotation(List<Endpoint> endpoints) {
    this.endpoints = endpoints;
  }

  /**
   * Begins a round. A later one goes on where the last ended; the first starts at the group's last
   * known leader, else at the first node, or with {@code randomize} at the one with the highest
   * random rank. A rank depends only on the seed and the node's address, so lists of the same nodes
   * start at the same one, whatever their order and schemes.
   */
  public void begin(Settings settings, long seed) {
    randomized = settings.get(ClientSettings.RANDOMIZE);
    Integer leader = begun ? null : LEADERS.get(new Group(endpoints, partition));
    if (leader != null) {
      current = leader;
    } else if (!begun && randomized) {
      current =
          endpoints.indexOf(
              Collections.max(endpoints, Comparator.comparingLong(each -> rank(each, seed))));
    }
    begun = true;
  }

  private static long rank(Endpoint node, long seed) {
    long address = ((long) node.host().hashCode() << 16) | node.port();
    return new SplittableRandom(seed ^ address).nextLong();
  }

  /** Says whose leader is sought. Until then it is that of partition 0. */
  void seek(int wanted) {
    partition = wanted;
  }

  /** Has this process's later connections to these nodes begin at the current one. */
  void rememberLeader() {
    if (LEADERS.size() >= MOST_GROUPS) {
      LEADERS.clear();
    }
    LEADERS.put(new Group(endpoints, partition), current);
  }

  public Endpoint current() {
    return endpoints.get(current);
  }

  /**
   * Sets the order after the link to the current node is lost. That node may still know the
   * connection's sessions, so it is tried first; the others follow in the order that new
   * connections use.
   */
  void preferCurrent() {
    preferred = randomized ? 0 : current;
  }

  public void advance() {
    int next = current == preferred ? 0 : current + 1;
    if (next == preferred) {
      next++;
    }
    current = next < endpoints.size() ? next : preferred;
  }

  /** The nodes in the order of the round that begins now. */
  List<Endpoint> round() {
    List<Endpoint> round = new ArrayList<>();
    for (int left = size(); left > 0; left--, advance()) {
      round.add(current());
    }
    return round;
  }

  /** Makes a node the current one, and tells whether it is in the list. */
  boolean turnTo(Endpoint node) {
    int place = endpoints.indexOf(node);
    current = place < 0 ? current : place;
    return place >= 0;
  }

  /** How many nodes a round tries. */
  public int size() {
    return endpoints.size();
  }
}
