package io.weft.client.engine;

import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.Reply;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * What a subscriber has had by linked paths. Their publisher hands its last messages over to the
 * topic's log, where each has the path's id plus its index as its origin. By that the subscriber
 * skips those that it has had. Their numbers would not do, since others' messages may come before a
 * late hand-over. Its caller holds the connection's lock.
 */
final class PastPaths {
  /** More messages than a path ever carries. */
  private static final long INDEXES = 1L << 48;

  private final ArrayDeque<Path> paths = new ArrayDeque<>();

  /** One path, of which the subscriber has had the first {@code passed} messages. */
  static final class Path {
    final long id;

    /** The publisher's connection. */
    final long origin;

    /** Where in the log the path opened, and the topic's number for its first message. */
    final long position;

    final long firstNumber;

    long passed;

    private Path(PathOffer offer, Reply.ConsumerPathsOpen start) {
      id = offer.firstId();
      origin = offer.rules().origin();
      position = start.position();
      firstNumber = start.number();
    }

    /** Whether a record of the log, which must be one of this path's, has been had. */
    boolean hasPassed(long recordOrigin) {
      return recordOrigin - id < passed;
    }
  }

  /**
   * Notes a path that has opened. A path opens only after the one before has been handed over, so a
   * subscriber that has {@code reached} it needs no earlier one.
   */
  Path add(PathOffer offer, Reply.ConsumerPathsOpen start, long reached) {
    Path added = new Path(offer, start);
    paths.add(added);
    while (paths.stream().skip(1).anyMatch(later -> later.position <= reached)) {
      paths.remove();
    }
    return added;
  }

  /** The path that a record of the log with this origin belongs to, or null. */
  @Nullable Path find(long recordOrigin) {
    if (!paths.isEmpty()) {
      for (Path path : paths) {
        if (Long.compareUnsigned(recordOrigin - path.id, INDEXES) < 0) {
          return path;
        }
      }
    }
    return null;
  }
}
