package io.weft.core.hello;

import io.weft.core.transport.Services;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Lets a client that asked for TCP learn whether a faster transport is available, without either
 * end starting one. Each transport's {@code Transport.localityHint()} text travels as a hash.
 */
public final class TransportHints {
  private static final List<String> FASTER = List.of("shm", "shm+memfd", "rdma");

  private TransportHints() {}

  public static String describe() {
    return FASTER.stream()
        .flatMap(scheme -> hint(scheme).stream())
        .collect(Collectors.joining(" "));
  }

  /**
   * The fastest scheme that should work between here and the end whose {@link #describe} gave
   * {@code other}.
   */
  static Optional<String> sharedWith(String other) {
    List<String> hints = List.of(other.split(" "));
    return FASTER.stream()
        .filter(scheme -> hint(scheme).filter(hints::contains).isPresent())
        .findFirst();
  }

  private static Optional<String> hint(String scheme) {
    try {
      return Optional.of(Services.transport(scheme).localityHint())
          .filter(text -> !text.isEmpty())
          .map(text -> scheme + "=" + Integer.toHexString(text.hashCode()));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }
}
