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
 * @param partitions all of them, in order; empty if there is only one
 */
public record NodeSnapshot(
    long incarnation,
    long millis,
    List<Backlog> destinations,
    List<Subscriber> subscribers,
    List<Client> connections,
    List<Replica> replicas,
    List<Figure> metrics,
    Omitted omitted,
    @Added List<Partition> partitions) {
  /** The snapshot of one partition. */
  public NodeSnapshot(
      long incarnation,
      long millis,
      List<Backlog> destinations,
      List<Subscriber> subscribers,
      List<Client> connections,
      List<Replica> replicas,
      List<Figure> metrics,
      Omitted omitted) {
    this(
        incarnation,
        millis,
        destinations,
        subscribers,
        connections,
        replicas,
        metrics,
        omitted,
        List.of());
  }

  /** The value of a {@code ProcessMetric} or a {@code NodeMetric}; 0 if it is not here. */
  public long metric(Enum<?> metric) {
    return valueIn(metrics, metric);
  }

  private static long valueIn(List<Figure> figures, Enum<?> metric) {
    return figures.stream()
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
      @Added Paths paths,
      @Added Location location) {
    /** The queue or topic itself. */
    public static Backlog of(Address address, boolean full, Flow flow, Paths paths) {
      return new Backlog(address, "", "", false, full, flow, paths, Location.in(0));
    }

    /** The messages that wait to be shipped to a queue or topic of another partition. */
    public static Backlog inTransitTo(Address address, boolean full, Flow flow) {
      return new Backlog(
          address, "", "", false, full, flow, Paths.NONE, new Location(List.of(), flow.depth()));
    }

    public Backlog at(Location other) {
      return new Backlog(address, subscription, clientId, durable, full, flow, paths, other);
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

  /**
   * Where a destination lives.
   *
   * @param partitions several for a wildcard or a subscription over one; none if the row has only
   *     messages in transit
   * @param inTransit how many messages of its depth still wait in other partitions
   */
  public record Location(List<Integer> partitions, long inTransit) {
    public static Location in(int partition) {
      return new Location(List.of(partition), 0);
    }

    /** Whether the row has only messages in transit, and not the destination itself. */
    public boolean isInTransit() {
      return partitions.isEmpty();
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

  /**
   * A partition, as its leader knows it.
   *
   * @param up whether it has answered; if not, nothing else is known of it
   * @param copies its group's replicas, of which {@code self} marks the one on the machine that was
   *     asked; empty on a single node
   * @param metrics its own, without those of its process
   */
  public record Partition(int number, boolean up, List<Replica> copies, List<Figure> metrics) {
    /** The name of the replica that leads it; empty if none does. */
    public String leader() {
      return copies.stream()
          .filter(each -> each.role() == Replica.Role.LEADER)
          .map(Replica::name)
          .findFirst()
          .orElse("");
    }

    /** The value of a {@code NodeMetric}; 0 if it is not here. */
    public long metric(Enum<?> metric) {
      return valueIn(metrics, metric);
    }
  }

  /** How many rows a limit has cut from each list. */
  public record Omitted(int destinations, int subscribers, int connections) {
    public static final Omitted NOTHING = new Omitted(0, 0, 0);
  }
}
