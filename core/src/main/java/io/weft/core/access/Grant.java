package io.weft.core.access;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One right over the destinations of a pattern: a name or wildcard for both queues and topics, the
 * same after {@code queue:} or {@code topic:}, or {@code temporary:#}. A client names its temporary
 * destinations itself, so only {@code temporary:#} and a bare {@code #} match them.
 */
public record Grant(Right right, String pattern) {
  static final String EVERYTHING = "#";
  private static final String TEMPORARY = "temporary:#";
  private static final Pattern KIND = Pattern.compile("^(?:queue|topic):");

  /** Throws an {@link IllegalArgumentException} with what is wrong with the pattern. */
  public Grant {
    if (pattern.startsWith("temporary:") && !pattern.equals(TEMPORARY)) {
      throw new IllegalArgumentException(
          "temporary destinations have no chosen names, so their only pattern is " + TEMPORARY);
    }
    if (KIND.matcher(pattern).replaceFirst("").isEmpty()) {
      throw new IllegalArgumentException("the pattern has no name");
    }
  }

  public static Set<Grant> everywhere(Right... rights) {
    return Stream.of(rights).map(right -> new Grant(right, EVERYTHING)).collect(Collectors.toSet());
  }

  /**
   * Whether the pattern matches a destination or, for a wildcard address, every topic that the
   * wildcard matches.
   */
  boolean covers(Address address) {
    if (address.isTemporary()) {
      return pattern.equals(TEMPORARY) || pattern.equals(EVERYTHING);
    }
    return isOfKind(address) && new Wildcard(name()).covers(address.name());
  }

  /** Whether the pattern is the destination's exact name, with no wildcard. */
  boolean names(Address address) {
    return isOfKind(address) && name().equals(address.name()) && !Wildcard.isPattern(name());
  }

  private boolean isOfKind(Address address) {
    return !pattern.equals(TEMPORARY)
        && !pattern.startsWith(address.isTopic() ? "queue:" : "topic:");
  }

  private String name() {
    return KIND.matcher(pattern).replaceFirst("");
  }
}
