package io.weft.node.broker;

import io.weft.core.access.Account;
import io.weft.core.control.Lag;
import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.control.Snapshot;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Topic;
import io.weft.node.topic.Reader;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Answers one connection's calls that ask how the node and its subscribers are doing. */
final class Figures {
  /** Keeps an answer within a frame, however long the names. */
  private static final int MOST_SUBSCRIBERS = 500;

  /** Three lists of this many characters and {@link Request.Look#MOST_ROWS} rows fit in a frame. */
  private static final int MOST_LETTERS = 300_000;

  private final Broker broker;
  private final Account account;
  private boolean answering;

  Figures(Broker broker, Account account) {
    this.broker = broker;
    this.account = account;
  }

  /** For a client: its own subscribers, and those that its publishing is leaving behind. */
  static Reply lags(Stream<Reader> own, Stream<Destination> sentTo, long origin) {
    Stream<Reader> audience =
        sentTo.filter(Topic.class::isInstance).flatMap(each -> ((Topic) each).audienceReaders());
    return new Reply.Lags(
        worstFirst(
            Stream.concat(own, audience)
                .distinct()
                .map(reader -> reader.lag(origin))
                .filter(lag -> lag.behind() || (lag.own() && lag.bytes() > 0))));
  }

  /** For an operator. The answer is sorted and cut off the node's thread. */
  void handle(Request.Watching request, Consumer<Reply> answer) throws Refusal {
    Excerpt.checkRight(account);
    if (answering) {
      throw new Refusal(Problem.LIMIT, "A connection may ask for one snapshot at a time");
    }
    answering = true;
    Snapshot whole = Survey.of(broker);
    Consumer<Reply> finish =
        reply -> {
          answering = false;
          answer.accept(reply);
        };
    broker
        .agenda
        .host()
        .offload(
            () -> reply(request, whole),
            finish,
            failure -> finish.accept(new Reply.Failed(Problem.LIMIT, Printable.reason(failure))));
  }

  private Reply reply(Request.Watching request, Snapshot whole) {
    if (request instanceof Request.Look look) {
      int rows = Math.min(look.rows(), Request.Look.MOST_ROWS);
      return new Reply.Seen(new Excerpt(account, rows, MOST_LETTERS).of(whole));
    }
    Snapshot seen = new Excerpt(account, MOST_SUBSCRIBERS).of(whole);
    return new Reply.Stat(
        seen.subscribers().stream().map(Snapshot.Subscriber::lag).toList(), seen.metrics());
  }

  private static List<Lag> worstFirst(Stream<Lag> lags) {
    return lags.sorted(Comparator.comparingLong(Lag::bytes).reversed())
        .limit(MOST_SUBSCRIBERS)
        .toList();
  }
}
