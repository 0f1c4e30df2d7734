package io.weft.node.admin;

import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Client;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Subscriber;
import io.weft.node.destination.RefusedException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Cuts a snapshot down to what one user may manage, with the deepest backlogs and slowest
 * subscribers first, up to a limit. Any thread may call.
 *
 * @param rows the most rows in each list
 * @param letters the most characters that the names in each list may add up to
 */
public record SnapshotFilter(UserAccount account, int rows, long letters) {
  private static final Comparator<Backlog> DEEPEST_FIRST =
      Comparator.<Backlog>comparingLong(each -> -each.flow().depth())
          .thenComparingLong(each -> -each.flow().in());

  /**
   * Sorts by time before bytes, since a lag in bytes says more about a topic's rate than about its
   * subscriber.
   */
  private static final Comparator<Subscriber> SLOWEST_FIRST =
      Comparator.<Subscriber, Boolean>comparing(each -> !each.lag().behind())
          .thenComparingLong(each -> -each.lag().millis())
          .thenComparingLong(each -> -each.lag().bytes());

  /** Makes a filter with no limit on the length of names. */
  public SnapshotFilter(UserAccount account, int rows) {
    this(account, rows, Long.MAX_VALUE);
  }

  /** Refuses a user who could see nothing at all. */
  public static void checkRight(UserAccount account) throws RefusedException {
    if (!account.hasAnywhere(Right.MANAGE)) {
      throw new RefusedException(
          ErrorCode.FORBIDDEN,
          "The node's figures need the right manage, which "
              + account
              + " has over no destination");
    }
  }

  public NodeSnapshot of(NodeSnapshot whole) {
    boolean seesAll = account.hasEverywhere(Right.MANAGE);
    Predicate<Address> seen = address -> seesAll || account.allows(Right.MANAGE, address);
    List<Backlog> backlogs =
        whole.destinations().stream()
            .filter(each -> seen.test(each.address()))
            .sorted(DEEPEST_FIRST)
            .toList();
    List<Subscriber> subscribers =
        whole.subscribers().stream()
            .filter(each -> seen.test(each.lag().topic()))
            .sorted(SLOWEST_FIRST)
            .toList();
    List<Client> connections = seesAll ? whole.connections() : List.of();
    int backlogsKept = countFitting(backlogs, SnapshotFilter::lettersIn);
    int subscribersKept = countFitting(subscribers, SnapshotFilter::lettersIn);
    int connectionsKept = countFitting(connections, SnapshotFilter::lettersIn);
    // What the partitions have cut may include rows that this user must not know of.
    NodeSnapshot.Omitted earlier = seesAll ? whole.omitted() : NodeSnapshot.Omitted.NOTHING;
    return new NodeSnapshot(
        whole.incarnation(),
        whole.millis(),
        backlogs.subList(0, backlogsKept),
        subscribers.subList(0, subscribersKept),
        connections.subList(0, connectionsKept),
        whole.replicas(),
        seesAll ? whole.metrics() : List.of(),
        new NodeSnapshot.Omitted(
            backlogs.size() - backlogsKept + earlier.destinations(),
            subscribers.size() - subscribersKept + earlier.subscribers(),
            connections.size() - connectionsKept + earlier.connections()),
        whole.partitions().stream().map(each -> seesAll ? each : withoutMetrics(each)).toList());
  }

  private static Partition withoutMetrics(Partition row) {
    return new Partition(row.number(), row.up(), row.copies(), List.of());
  }

  private <T> int countFitting(List<T> all, ToIntFunction<T> lettersIn) {
    int count = 0;
    long left = letters;
    while (count < Math.min(rows, all.size())) {
      left -= lettersIn.applyAsInt(all.get(count));
      if (left < 0) {
        break;
      }
      count++;
    }
    return count;
  }

  private static int lettersIn(Backlog row) {
    return row.address().name().length() + row.subscription().length() + row.clientId().length();
  }

  private static int lettersIn(Subscriber row) {
    return row.lag().topic().name().length() + row.lag().clientId().length();
  }

  private static int lettersIn(Client row) {
    return row.user().length() + row.clientId().length() + row.address().length();
  }
}
