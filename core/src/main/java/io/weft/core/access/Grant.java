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
 * destinations itself, so only that and a bare {@code #} reach them.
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

  static Set<Grant> everywhere(Right... rights) {
    return Stream.of(rights).map(right -> new Grant(right, EVERYTHING)).collect(Collectors.toSet());
  }

  /** Whether it reaches a destination, or every topic that a wildcard stands for. */
  boolean covers(Address address) {
    if (address.isTemporary()) {
      return pattern.equals(TEMPORARY) || pattern.equals(EVERYTHING);
    }
    return isOfKind(address) && new Wildcard(name()).covers(address.name());
  }

  /** Whether it spells out the destination's name. */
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
