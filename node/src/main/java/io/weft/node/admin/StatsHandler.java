package io.weft.node.admin;

import io.weft.core.access.UserAccount;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Destination;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Topic;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Answers one connection's calls that ask how the node and its subscribers are doing. */
public final class StatsHandler {
  /** Keeps an answer within a frame, however long the names. */
  private static final int MOST_SUBSCRIBERS = 500;

  /**
   * Three lists of this many characters and {@link Request.GetSnapshot#MOST_ROWS} rows fit in a
   * frame.
   */
  static final int MOST_LETTERS = 300_000;

  private final Statistics statistics;
  private final Host host;
  private final UserAccount account;

  private boolean answering;

  public StatsHandler(Statistics statistics, Host host, UserAccount account) {
    this.statistics = statistics;
    this.host = host;
    this.account = account;
  }

  /**
   * Reports lag to a client: that of its own subscribers, and of the subscribers that are behind on
   * the topics that it publishes to.
   */
  public static Reply lags(Stream<SubscriberCursor> own, Stream<Destination> sentTo, long origin) {
    Stream<SubscriberCursor> audience =
        sentTo
            .filter(Topic.class::isInstance)
            .flatMap(each -> ((Topic) each).audienceSubscribers());
    return new Reply.Lags(
        worstFirst(
            Stream.concat(own, audience)
                .distinct()
                .map(reader -> reader.lag(origin))
                .filter(lag -> lag.behind() || (lag.own() && lag.bytes() > 0))));
  }

  /**
   * Answers an operator's request for statistics. The snapshot is sorted and filtered on another
   * thread than the node's.
   */
  public void handle(Request.GetSnapshot request, Consumer<Reply> answer) throws RefusedException {
    SnapshotFilter.checkRight(account);
    if (answering) {
      throw new RefusedException(
          ErrorCode.LIMIT, "A connection may ask for one snapshot at a time");
    }
    answering = true;
    int rows = Math.min(request.rows(), Request.GetSnapshot.MOST_ROWS);
    Consumer<Reply> finish =
        reply -> {
          answering = false;
          answer.accept(reply);
        };
    Consumer<IOException> fail =
        failure -> finish.accept(new Reply.Failed(ErrorCode.LIMIT, Printable.reason(failure)));
    SnapshotFilter filter = new SnapshotFilter(account, rows, MOST_LETTERS);
    statistics.gather(
        SnapshotScope.CLUSTER,
        account,
        whole -> host.offload(() -> new Reply.Snapshot(filter.of(whole)), finish, fail),
        fail);
  }

  private static List<Lag> worstFirst(Stream<Lag> lags) {
    return lags.sorted(Comparator.comparingLong(Lag::bytes).reversed())
        .limit(MOST_SUBSCRIBERS)
        .toList();
  }
}
