package io.weft.core.protocol;

import io.weft.core.codec.Added;
import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import java.util.List;
import java.util.Locale;

/**
 * A node's metrics at one moment, as far as one user may see them. Immutable.
 *
 * @param incarnation names this run of the node; totals start again with each
 * @param millis when it was made, by the node's clock
 * @param replicas those of its group, by name; empty on a single node
 * @param metrics empty, like {@code connections} and {@code replicas}, for a user who does not
 *     manage everything
 */
public record NodeSnapshot(
    long incarnation,
    long millis,
    List<Backlog> destinations,
    List<Subscriber> subscribers,
    List<Client> connections,
    List<Replica> replicas,
    List<Figure> metrics,
    Omitted omitted) {

  /** The value of a {@code ProcessMetric} or a {@code NodeMetric}; 0 if it is not here. */
  public long metric(Enum<?> metric) {
    return metrics.stream()
        .filter(each -> each.name().equals(metric.name()))
        .mapToLong(Figure::value)
        .sum();
  }

  /**
   * A queue, a topic, or a named subscription. A topic's backlog is that of its slowest plain
   * subscriber.
   *
   * @param subscription its name, and empty for a queue or a topic
   * @param full whether it holds back its producers
   */
  public record Backlog(
      Address address,
      String subscription,
      String clientId,
      boolean durable,
      boolean full,
      Flow flow,
      @Added Paths paths) {
    /** The queue or topic itself. */
    public static Backlog of(Address address, boolean full, Flow flow, Paths paths) {
      return new Backlog(address, "", "", false, full, flow, paths);
    }

    /** The kind of destination, which together with its names identifies this row. */
    public String kind() {
      if (!subscription.isEmpty()) {
        return durable ? "durable_subscription" : "shared_subscription";
      }
      return address.kind() == Address.Kind.TOPIC && Wildcard.isPattern(address.name())
          ? "wildcard"
          : address.kind().name().toLowerCase(Locale.ROOT);
    }
  }

  /** What waits in a destination, and how many messages have come and gone since it was made. */
  public record Flow(long depth, long bytes, long ageMillis, int consumers, long in, long out) {}

  /**
   * A destination's direct paths.
   *
   * @param open how many there are now
   * @param messages how many of the messages that have come took one
   * @param whyNone why there is none, if it has producers
   */
  public record Paths(int open, long messages, String whyNone) {
    public static final Paths NONE = new Paths(0, 0, "");
  }

  /** One metric. */
  public record Figure(String name, long value) {}

  /** A plain subscriber, and the number of its connection. */
  public record Subscriber(long connection, Lag lag) {}

  /**
   * A connection.
   *
   * @param number names it within this run of the node
   * @param address empty for one in the node's process
   */
  public record Client(
      long number,
      String user,
      String clientId,
      String address,
      String transport,
      boolean encrypted) {}

  /**
   * A replica, as the one that made the snapshot knows it.
   *
   * @param address where the other replicas reach it
   * @param self whether it made the snapshot
   * @param lag how many committed changes it lacks
   * @param silentMillis since the leader last heard from it; a follower knows this only of the
   *     leader, and of every replica while there is none
   */
  public record Replica(
      String name, String address, Role role, boolean self, long lag, long silentMillis) {
    /** A replica's role in its group. */
    public enum Role {
      LEADER,
      FOLLOWER,
      /** It does not count towards a majority until it has caught up. */
      JOINING
    }
  }

  /** How many rows a limit has cut from each list. */
  public record Omitted(int destinations, int subscribers, int connections) {
    public static final Omitted NOTHING = new Omitted(0, 0, 0);
  }
}
