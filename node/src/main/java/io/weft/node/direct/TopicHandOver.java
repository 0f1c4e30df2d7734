package io.weft.node.direct;

import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.Topic;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.topic.TopicLog;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;

/**
 * Puts into a topic's log what its publisher's ring still holds for the slowest subscriber. Each
 * such record has the path's id plus its index as its origin, so a subscriber skips those that it
 * has had.
 *
 * <p>Other publishers' messages wait meanwhile, so that all subscribers see one order. So does a
 * new subscriber's answer, until the publisher cannot be writing its ring any more.
 */
final class TopicHandOver extends HandOver {
  private final Topic topic;

  /** Those who subscribe from now on want none of the messages. */
  private final long accepted;

  private final List<Long> reportedHeads = new ArrayList<>();

  TopicHandOver(DirectDestination destination, Topic topic, List<LinkedProducer> publisher) {
    super(destination, publisher);
    this.topic = topic;
    accepted = destination.directPaths.scheduler.stamp();
  }

  /** If the publisher is dead, only the subscribers know how far it had come. */
  @Override
  void onConsumerLeft(List<LinkedPath> paths, Request.ConsumerLeft report) {
    reportedHeads.add(report.spans().get(0).head());
  }

  @Override
  void take(LinkedProducer from, List<PathSpan> spans) {
    LinkedPath first = from.paths.get(0);
    if (isAwaiting()) {
      skip(from, first.indexOf(spans.get(0).acknowledged()));
    }
    Upload.Visitor append =
        (mark, message) -> {
          if (topic.hasLog()) {
            topic
                .openLog()
                .append(
                    message.bytes(),
                    0,
                    message.length(),
                    accepted,
                    first.offer.firstId() + first.indexOf(mark));
          }
          heap.release(message);
        };
    if (!from.uploads.get(0).drain(spans.get(0), first.offer.rules(), null, heap, append)) {
      destination.warnOfDamage();
    }
  }

  /**
   * A subscriber that has not reported may be further than is known. So any read leaves a hole, if
   * a subscriber that was on no path may come back and must be told of it.
   */
  @Override
  void giveUp(LinkedProducer silent) {
    LongSummaryStatistics read =
        silent.paths.stream().mapToLong(LinkedPath::acknowledged).summaryStatistics();
    boolean needsHole =
        read.getMax() > 0 && topic.hasLog() && topic.openLog().lostAt() != Long.MIN_VALUE;
    skip(silent, Math.max(read.getMin(), needsHole ? 1 : 0));
  }

  /** Runs the topic's numbers on past messages that will not be in the log. */
  private void skip(LinkedProducer from, long count) {
    if (topic.hasLog()) {
      TopicLog log = topic.openLog();
      for (LinkedPath path : from.paths) {
        log.countRead(
            (SubscriberCursor) path.consumer.subject,
            path.consumed() == 0 ? 0 : log.messages() + path.consumed());
      }
      log.skip(count);
    }
  }

  @Override
  void onDead(LinkedProducer dead) {
    LinkedPath path = dead.paths.get(0);
    reportedHeads.forEach(path::onHead);
    topic
        .readers()
        .filter(reader -> destination.directPaths.isLinked(reader.sink()))
        .forEach(
            reader ->
                reader
                    .sink()
                    .tell(new Reply.PathLost(reader.id(), path.offer.firstId(), path.sent())));
  }

  @Override
  void count(List<LinkedPath> paths) {
    paths.forEach(
        path -> ((SubscriberCursor) path.consumer.subject).setDirectLag(UnaryOperator.identity()));
    topic.countBypassed(paths.get(0).sent());
  }
}
