package io.weft.node.locate;

import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.core.protocol.Reply;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.Policies;
import java.util.List;
import java.util.stream.IntStream;

/** Which partitions the use of a name needs. */
final class Spans {
  static final Reply IN_FIRST = new Reply.Located(List.of(Partitions.FIRST));

  private Spans() {}

  static List<Integer> all(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /** Whether a reader of a name must read every partition. */
  static boolean isEverywhere(DestinationName name) {
    return (name.isComposite() && name.parts().get(0).address().isTopic())
        || name.parts().stream()
            .anyMatch(part -> part.isWildcard() || part.address().equals(Policies.SCHEDULED));
  }

  /** The parts that need a place. A subscriber of every partition needs none. */
  static List<Part> placedParts(DestinationName name, boolean isForSending) {
    return name.parts().stream()
        .filter(part -> !part.isWildcard() && !part.address().equals(Policies.SCHEDULED))
        .filter(part -> isForSending || !name.isComposite() || !part.address().isTopic())
        .toList();
  }

  /** The answer for a name whose {@link #placedParts} live in these partitions, in that order. */
  static Reply of(DestinationName name, boolean isForSending, List<Integer> homes, int count) {
    if (!isForSending && isEverywhere(name)) {
      return new Reply.Located(all(count));
    } else if (homes.isEmpty()) {
      return IN_FIRST;
    }
    return new Reply.Located(
        isForSending ? homes.subList(0, 1) : homes.stream().distinct().sorted().toList());
  }

  /** What a subscription to a name hears, or nothing if that is one topic. */
  static List<String> patternsOf(DestinationName name) {
    return isEverywhere(name)
        ? name.parts().stream().map(part -> part.address().name()).toList()
        : List.of();
  }
}
