package io.weft.node.broker;

import io.weft.core.control.Lag;
import io.weft.core.control.Reply;
import io.weft.core.metric.Metric;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Topic;
import io.weft.node.topic.Reader;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Answers the calls that ask how a node and its subscribers are doing. */
final class Figures {
  /** Keeps an answer within a frame, however long the names. */
  private static final int MOST_SUBSCRIBERS = 500;

  private Figures() {}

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

  /** For an operator. */
  static Reply stat(Destinations destinations, long origin) {
    return new Reply.Stat(
        worstFirst(destinations.readers().map(reader -> reader.lag(origin))),
        Stream.of(Metric.values())
            .map(each -> new Reply.Stat.Figure(each.name(), each.get()))
            .toList());
  }

  private static List<Lag> worstFirst(Stream<Lag> lags) {
    return lags.sorted(Comparator.comparingLong(Lag::bytes).reversed())
        .limit(MOST_SUBSCRIBERS)
        .toList();
  }
}
