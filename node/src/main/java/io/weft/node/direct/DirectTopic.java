package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.Topic;
import io.weft.node.queue.StoredMessage;
import io.weft.node.topic.SubscriberCursor;
import io.weft.node.topic.TopicLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The direct paths of a topic: one from its only publisher to each plain subscriber. For the node's
 * thread.
 *
 * <p>On one host, the publisher writes each message into every ring, so the rings have the same
 * marks. The first ring's head decides what has been published. The topic's numbers run on through
 * the paths, so when they end, the log takes all that any subscriber lacks, and each skips by
 * number what it has had.
 */
final class DirectTopic extends DirectDestination {
  /** With more subscribers, one ring at the node costs the publisher less. */
  private static final int MOST_SUBSCRIBERS = 16;

  /** A subscriber that has lost its link has this long to come back and find all in the log. */
  private static final long RETURN_MILLIS = 60_000;

  private final Topic topic;

  DirectTopic(DirectPaths directPaths, Topic topic) {
    // Among replicas, a new leader may have a durable subscription that this node does not know of.
    super(directPaths, topic, topic.address().isTemporary() || !directPaths.store.isReplicated());
    this.topic = topic;
  }

  @Override
  void setAttached(boolean isAttached) {
    topic.setBypass(isAttached ? this : null);
  }

  @Override
  @Nullable String whyNot(int producers) {
    String ofTopic = topic.whyNoBypass();
    if (ofTopic != null) {
      return ofTopic;
    } else if (producers > 1) {
      return "it has several publishers, whose messages the node must put in one order";
    } else if (topic.readers().count() > MOST_SUBSCRIBERS) {
      return "it has more than " + MOST_SUBSCRIBERS + " subscribers";
    }
    boolean mayReturn = topic.openLog().lostAt() > directPaths.scheduler.now() - RETURN_MILLIS;
    return mayReturn && !directPaths.isEager()
        ? "a subscriber has lost its link, and may come back"
        : null;
  }

  @Override
  boolean hasBacklog() {
    return topic.readers().anyMatch(reader -> reader.lag(0).millis() > 1000);
  }

  @Override
  List<PathConsumer> consumers() {
    return topic.readers().<PathConsumer>map(Subscriber::new).toList();
  }

  @Override
  boolean isBroadcast() {
    return true;
  }

  @Override
  void takeOver(List<SharedPath> paths) {
    SharedPath first = paths.get(0);
    long end = first.closeHead();
    TopicLog log = topic.openLog();
    long number = log.messages();
    for (SharedPath path : paths) {
      SubscriberCursor cursor = (SubscriberCursor) path.consumer.subject;
      cursor.setDirectLag(UnaryOperator.identity());
      path.measure();
      log.countRead(cursor, path.consumed() == 0 ? 0 : number + path.consumed());
    }
    Collection<DirectPath.Copy> copies = copyUnread(paths, end);
    topic.countBypassed(first.sent());
    log.skip(first.sent() - copies.size());
    for (DirectPath.Copy copy : copies) {
      StoredMessage message = copy.message();
      log.append(
          message.bytes(),
          0,
          message.length(),
          directPaths.scheduler.stamp(),
          first.offer.rules().origin());
      directPaths.heap.release(message);
    }
  }

  /**
   * Copies from where the slowest subscriber is. If no whole records follow its mark, it is passed
   * over, so that a subscriber that scribbles on its receipts costs the others nothing.
   */
  private Collection<DirectPath.Copy> copyUnread(List<SharedPath> paths, long end) {
    List<SharedPath> trusted = new ArrayList<>(paths);
    while (!trusted.isEmpty()) {
      // Remembered, since a subscriber may have another mark by the time that it is blamed.
      Map<Long, SharedPath> owners = new HashMap<>();
      SharedPath.Unacked unacked =
          paths.get(0).copyUnacked(end, () -> oldestMark(trusted, end, owners), directPaths.heap);
      if (unacked.isWhole()) {
        return unacked.copies();
      }
      warnOfDamage();
      unacked.copies().forEach(copy -> directPaths.heap.release(copy.message()));
      trusted.remove(owners.get(unacked.start()));
    }
    return List.of();
  }

  /** The mark that is furthest from the end. Notes whose it is. */
  private static long oldestMark(List<SharedPath> paths, long end, Map<Long, SharedPath> owners) {
    Map.Entry<SharedPath, Long> oldest =
        paths.stream()
            .map(path -> Map.entry(path, path.ring.acknowledged()))
            .max(Comparator.comparingInt(each -> Mark.bytesBetween(each.getValue(), end)))
            .orElseThrow();
    owners.putIfAbsent(oldest.getValue(), oldest.getKey());
    return oldest.getValue();
  }

  @Override
  HandOver newHandOver(List<LinkedProducer> publisher) {
    return new TopicHandOver(this, topic, publisher);
  }

  /**
   * The subscribers' lags, and so the depth, count the paths already. So do its reads, once a fence
   * is over.
   */
  @Override
  public NodeSnapshot.Flow addTo(NodeSnapshot.Flow own) {
    List<? extends DirectPath> paths = measure();
    return new NodeSnapshot.Flow(
        own.depth(),
        own.bytes(),
        own.ageMillis(),
        own.consumers(),
        own.in() + sent(paths),
        own.out() + (isOpen() || isFencing() ? sum(paths, DirectPath::consumed) : 0));
  }

  @Override
  long sent(List<? extends DirectPath> paths) {
    return paths.isEmpty() ? 0 : paths.get(0).sent();
  }

  /** A plain subscriber keeps its unacknowledged messages itself, so it has nothing to report. */
  private final class Subscriber extends PathConsumer {
    private final SubscriberCursor cursor;

    Subscriber(SubscriberCursor cursor) {
      super(cursor, cursor.id(), cursor.sink());
      this.cursor = cursor;
    }

    @Override
    void open() {
      TopicLog log = topic.openLog();
      cursor.setDirectLag(this::addPath);
      sink.tell(new Reply.ConsumerPathsOpen(id, log.messages(), log.head()));
    }

    private Lag addPath(Lag inLog) {
      DirectPath path = paths.get(0);
      path.measure();
      return inLog.plus(path.depth(), path.bytes(), path.ageMillis());
    }

    @Override
    void onLeft(Request.ConsumerLeft report, Consumer<Runnable> whenAllAreTaken) {}

    @Override
    void onLost() {}
  }
}
