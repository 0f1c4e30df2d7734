package io.weft.core.selector;

import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a selector demands of one header or property: that it has one of a few values. Each value
 * has a 16-bit <em>tag</em>, so that a message whose tag is none of the key's can be skipped
 * without evaluating the selector. Immutable.
 */
public final class SelectorKey {
  public static final int TAG_BITS = 16;

  /** The tag of a float or a double, which may be equal to many whole numbers. */
  public static final int ANY_TAG = -1;

  /** With more tags than this, trying each tag would cost as much as evaluating the selector. */
  private static final int MOST_TAGS = 64;

  private final Expressions.Identifier subject;
  private final int[] tags;

  private SelectorKey(Expressions.Identifier subject, int[] tags) {
    this.subject = subject;
    this.tags = tags;
  }

  /** The key for a subject that must have one of these tags, if there can be one. */
  static List<SelectorKey> of(Expression subject, IntStream tags) {
    int[] distinct = tags.distinct().sorted().limit(MOST_TAGS + 1).toArray();
    return subject instanceof Expressions.Identifier identifier
            && !identifier.name().equals(PropertyNames.DELIVERY_COUNT)
            && !identifier.name().equals(ForeignIdentifiers.REDELIVERED)
            && distinct.length <= MOST_TAGS
            && distinct[0] != ANY_TAG
        ? List.of(new SelectorKey(identifier, distinct))
        : List.of();
  }

  /** The key that follows from any one of some conditions being true, if there is one. */
  static List<SelectorKey> ofAny(List<Expression> conditions) {
    for (SelectorKey first : conditions.get(0).keys()) {
      List<SelectorKey> alike =
          conditions.stream()
              .flatMap(each -> each.keys().stream().filter(first::hasSubjectOf).limit(1))
              .toList();
      if (alike.size() == conditions.size()) {
        return of(first.subject, alike.stream().flatMapToInt(key -> Arrays.stream(key.tags)));
      }
    }
    return List.of();
  }

  /** Whether both are about the same header or property. */
  public boolean hasSubjectOf(SelectorKey other) {
    return subject.name().equals(other.subject.name())
        && subject.isForeign() == other.subject.isForeign();
  }

  /** Whether both are about one subject, and have no tag in common. */
  boolean excludes(SelectorKey other) {
    return hasSubjectOf(other)
        && Arrays.stream(tags).allMatch(tag -> Arrays.binarySearch(other.tags, tag) < 0);
  }

  public int tagCount() {
    return tags.length;
  }

  public int tag(int index) {
    return tags[index];
  }

  /** The tag of the value that a message has. It never changes. */
  public int tagOf(MessageView message) {
    return tagOf(subject.evaluate(message, 0, 0));
  }

  static int tagOf(Scalar value) {
    return switch (value.kind()) {
      case NULL -> spread(Long.MIN_VALUE);
      case BOOLEAN, INT, LONG -> spread(value.asLong());
      case TEXT -> tagOf(value.text());
      case FLOAT, DOUBLE -> ANY_TAG;
    };
  }

  static int tagOf(CharSequence text) {
    long hash = text.length();
    for (int i = 0; i < text.length(); i++) {
      hash = 1_000_003 * hash + text.charAt(i);
    }
    return spread(hash);
  }

  /** Multiplying by the golden ratio keeps neighbouring numbers far apart. */
  private static int spread(long hash) {
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - TAG_BITS));
  }
}
