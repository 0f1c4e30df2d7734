package io.weft.node.direct;

import io.weft.core.codec.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * One producer's part in a grant of linked paths. It outlasts the producer's link. For the node's
 * thread.
 */
final class LinkedProducer {
  final PathProducer producer;

  /** One to each consumer, in the order of the offer; none until it listens. */
  final List<LinkedPath> paths = new ArrayList<>();

  /** One for each of its rings: a ring for each path of a queue, and one for all of a topic's. */
  final List<Upload> uploads;

  LinkedProducer(PathProducer producer, int rings, int capacity) {
    this.producer = producer;
    uploads = Stream.generate(() -> new Upload(capacity)).limit(rings).toList();
  }

  /** Pairs each path with what the producer has reported of its ring. */
  <T> void forEachPath(List<T> ofRings, BiConsumer<LinkedPath, T> action) {
    if (ofRings.size() != uploads.size()) {
      throw new MalformedException("a report on direct paths that it did not have");
    }
    for (int i = 0; i < paths.size(); i++) {
      action.accept(paths.get(i), ofRings.get(Math.min(i, ofRings.size() - 1)));
    }
  }
}
