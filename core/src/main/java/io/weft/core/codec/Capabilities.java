package io.weft.core.codec;

import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The names of the features that a peer has beyond the base protocol. Both ends send theirs in the
 * hello, and an end uses a feature only if the other {@link #has} it. So clients, nodes and
 * replicas of different releases work together.
 */
public record Capabilities(Set<String> names) {
  /**
   * Other brokers' syntax in names, repeating messages, consumers' preferences, the notifications
   * about policies, and the journal entries that those need.
   */
  public static final String IDIOMS = "idioms";

  /** The node obeys the flag {@code STORES_ONLY} of a send. */
  public static final String STORES_ONLY = "stores-only";

  /** The client can take direct paths between hosts. */
  public static final String LINKED_PATHS = "peer-links";

  /**
   * Notices may carry records, and multicast is trusted only once a subscriber says that it has
   * heard it.
   */
  public static final String NOTICE_RECORDS = "notice-records";

  /** The node lets a TCP link move to a faster transport. */
  public static final String MOVES = "moves";

  /** A follower names its leader's address, and relays a client that cannot reach it. */
  public static final String REFERRALS = "referrals";

  /** The client stamps what it receives on a direct path with the user that the offer names. */
  public static final String USER_STAMPS = "user-stamps";

  /** The end knows partitions, and the calls that reach across them. */
  public static final String PARTITIONS = "partitions";

  /** The node can carry the sublinks of several partitions on one link. */
  public static final String SHARED_LINKS = "shared-links";

  /** Those of this release. A name has no space in it, and its meaning never changes. */
  public static final Capabilities OWN =
      new Capabilities(
          Set.of(
              IDIOMS,
              STORES_ONLY,
              LINKED_PATHS,
              NOTICE_RECORDS,
              MOVES,
              REFERRALS,
              USER_STAMPS,
              PARTITIONS,
              SHARED_LINKS));

  public Capabilities {
    names = Set.copyOf(names);
  }

  public boolean has(String name) {
    return names.contains(name);
  }

  public void write(Encoder out) {
    out.putString(String.join(" ", new TreeSet<>(names)));
  }

  public static Capabilities read(Decoder in) {
    return new Capabilities(
        Arrays.stream(in.getText().split(" ", -1))
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toSet()));
  }
}
