package io.weft.client.engine;

import io.weft.core.path.PathWriter;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.Reply;
import io.weft.core.transport.PathEnd;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A route's direct paths, one to each consumer of its destination. Its caller holds the
 * connection's lock.
 */
final class OutboundPaths {
  /**
   * The longest that senders wait for the consumers, before the backlog goes to the node. It covers
   * a consumer's pause for its collector or for a core.
   */
  private static final long LONGEST_WAIT_NANOS = 30_000_000;

  /**
   * Each byte that is sent earns back so much of that wait. So consumers that take less than 100 MB
   * a second cannot hold their producer back for long.
   */
  private static final int NANOS_PER_BYTE = 10;

  final long grant;
  final PathRules rules;

  /** Whether the node has been told that the route has joined. */
  boolean isReported;

  private final List<PathEnd> ends;
  private final List<PathGroup> groups;
  private int turn;
  private long patience = LONGEST_WAIT_NANOS;

  OutboundPaths(Reply.PathsForProducer offer, List<PathEnd> ends) {
    grant = offer.grant();
    this.ends = ends;
    rules = offer.paths().get(0).rules();
    List<PathWriter> writers =
        ends.stream()
            .map(end -> new PathWriter(PathEnds.ringOf(end), rules.longest(), end::wakePeer))
            .toList();
    groups =
        offer.toAll()
            ? List.of(new PathGroup(writers))
            : writers.stream().map(each -> new PathGroup(List.of(each))).toList();
  }

  boolean hasSeveral() {
    return groups.size() > 1;
  }

  /**
   * The next group in turn that has room for a message, which stays the next until {@link #pass}.
   */
  @Nullable PathGroup find() {
    for (int i = 0; i < groups.size(); i++) {
      PathGroup group = groups.get(turn);
      if (group.hasRoomAfter(0, 0)) {
        return group;
      }
      pass();
    }
    return null;
  }

  void pass() {
    turn = turn + 1 == groups.size() ? 0 : turn + 1;
  }

  void requestRoom() {
    groups.forEach(PathGroup::requestRoom);
  }

  void onPublished(int bytes) {
    patience = Math.min(LONGEST_WAIT_NANOS, patience + (long) NANOS_PER_BYTE * bytes);
    pass();
  }

  long patienceNanos() {
    return patience;
  }

  void onWaited(long nanos) {
    patience -= nanos;
  }

  boolean isAnyConsumerGone() {
    return PathEnds.isAnyPeerGone(ends);
  }

  void close() {
    ends.forEach(PathEnd::close);
  }
}
