package io.weft.node.destination;

import io.weft.core.message.Wildcard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps each topic's audience: the wildcards and composites whose subscribers hear it. For the
 * node's thread.
 */
final class TopicMatches {
  private final Map<Topic, List<Wildcard>> patterns = new LinkedHashMap<>();
  private final Supplier<Stream<Topic>> topics;
  private long count;

  /** {@code topics} gives all that the node has. */
  TopicMatches(Supplier<Stream<Topic>> topics) {
    this.topics = topics;
  }

  /**
   * How many pairs of a topic and a pattern match, as of the last {@link #recount}, and those
   * since.
   */
  long count() {
    return count;
  }

  /** Matches a topic that is not yet among the node's. */
  void add(Topic made) {
    patterns.forEach((listener, wildcards) -> matchIf(made, listener, wildcards));
    if (made.isComposite() || Wildcard.isPattern(made.address().name())) {
      List<Wildcard> wildcards =
          made.sources().stream().map(source -> new Wildcard(source.name())).toList();
      patterns.put(made, wildcards);
      topics.get().forEach(topic -> matchIf(topic, made, wildcards));
    }
  }

  private void matchIf(Topic topic, Topic listener, List<Wildcard> wildcards) {
    if (!topic.address().isTemporary()
        && !topic.isComposite()
        && wildcards.stream().anyMatch(each -> each.matches(topic.address().name()))) {
      topic.fence("a wildcard or a composite matches it");
      topic.audience.add(listener);
      count++;
    }
  }

  void remove(Topic forgotten) {
    if (patterns.remove(forgotten) != null) {
      topics.get().forEach(topic -> topic.audience.remove(forgotten));
    }
  }

  void recount() {
    count = count == 0 ? 0 : topics.get().mapToLong(topic -> topic.audience.size() - 1).sum();
  }
}
