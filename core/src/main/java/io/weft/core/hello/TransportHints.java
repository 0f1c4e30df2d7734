package io.weft.core.hello;

import io.weft.core.transport.Services;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Lets a client that asked for TCP learn whether a faster transport is to be had, without either
 * end starting one. Each transport's {@link Transport#surroundings} travel as a hash.
 */
final class TransportHints {
  private static final List<String> FASTER = List.of("shm", "rdma");

  private TransportHints() {}

  static String describe() {
    return FASTER.stream()
        .flatMap(scheme -> mark(scheme).stream())
        .collect(Collectors.joining(" "));
  }

  /** The fastest scheme that should work between here and an end that is described so. */
  static Optional<String> sharedWith(String other) {
    List<String> marks = List.of(other.split(" "));
    return FASTER.stream()
        .filter(scheme -> mark(scheme).filter(marks::contains).isPresent())
        .findFirst();
  }

  private static Optional<String> mark(String scheme) {
    try {
      return Optional.of(Services.transport(scheme).surroundings())
          .filter(text -> !text.isEmpty())
          .map(text -> scheme + "=" + Integer.toHexString(text.hashCode()));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }
}
