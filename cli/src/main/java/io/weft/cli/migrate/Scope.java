package io.weft.cli.migrate;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import org.jspecify.annotations.Nullable;

/**
 * The destinations that a section or a right is for.
 *
 * @param kind null for both queues and topics
 * @param pattern a name, or a wildcard in Weft's syntax
 */
record Scope(Address.@Nullable Kind kind, String pattern) {
  static final Scope ALL = new Scope(null, "#");

  static Scope queue(String pattern) {
    return new Scope(Address.Kind.QUEUE, pattern);
  }

  static Scope topic(String pattern) {
    return new Scope(Address.Kind.TOPIC, pattern);
  }

  boolean isTopic() {
    return kind == Address.Kind.TOPIC;
  }

  /** Whether every destination of the other scope is in this one. */
  boolean covers(Scope other) {
    return (kind == null || kind == other.kind)
        && (mayBeWildcard()
            ? new Wildcard(pattern).covers(other.pattern)
            : pattern.equals(other.pattern));
  }

  private boolean mayBeWildcard() {
    return pattern.contains("*") || pattern.contains("#");
  }

  /** Whether some destination is in both scopes. */
  boolean overlaps(Scope other) {
    if (kind != null && other.kind != null && kind != other.kind) {
      return false;
    }
    return (mayBeWildcard() || other.mayBeWildcard())
        ? overlap(pattern.split("\\.", -1), other.pattern.split("\\.", -1))
        : pattern.equals(other.pattern);
  }

  /** Whether the scopes overlap, and neither covers the other. */
  boolean crosses(Scope other) {
    return overlaps(other) && !covers(other) && !other.covers(this);
  }

  private static boolean overlap(String[] left, String[] right) {
    // Whether some name matches both the words from i on and the words from j on.
    boolean[][] rest = new boolean[left.length + 2][right.length + 2];
    for (int i = left.length; i >= 0; i--) {
      for (int j = right.length; j >= 0; j--) {
        if ((i < left.length && left[i].equals("#"))
            || (j < right.length && right[j].equals("#"))) {
          rest[i][j] = rest[i + 1][j] || rest[i][j + 1];
        } else if (i == left.length || j == right.length) {
          rest[i][j] = i == left.length && j == right.length;
        } else {
          rest[i][j] =
              (left[i].equals("*") || right[j].equals("*") || left[i].equals(right[j]))
                  && rest[i + 1][j + 1];
        }
      }
    }
    return rest[0][0];
  }

  /** As the policies file and the users file write it. */
  @Override
  public String toString() {
    return kind == null ? pattern : (isTopic() ? "topic:" : "queue:") + pattern;
  }
}
