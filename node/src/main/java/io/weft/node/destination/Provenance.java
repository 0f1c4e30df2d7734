package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.MessageView;
import io.weft.node.queue.DeadLetterMoves;
import io.weft.node.queue.Origin;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The properties by which a dead letter or an expired message says where it came from, when and
 * why.
 */
final class Provenance {
  /** Artemis sets the first two. */
  private static final String ADDRESS = "_AMQ_ORIG_ADDRESS";

  private static final String ACTUAL_EXPIRY = "_AMQ_ACTUAL_EXPIRY";
  private static final String KIND = "JMS_WeftOrigin";
  private static final String SUBSCRIPTION = "JMS_WeftSubscription";
  private static final String CLIENT_ID = "JMS_WeftClientID";
  private static final String REASON = "JMS_WeftReason";
  private static final String TIME = "JMS_WeftDeadAt";
  private static final String ATTEMPTS = "JMS_WeftAttempts";

  /**
   * Those that only some letters get. A message may have them from its sender, or from an earlier
   * death.
   */
  private static final Set<String> OPTIONAL = Set.of(SUBSCRIPTION, CLIENT_ID);

  private Provenance() {}

  /** A copy of a message with the properties. */
  static byte[] mark(
      MessageView message, Origin origin, DeadLetterMoves.Reason reason, int attempts, long now) {
    Map<String, Object> properties = new LinkedHashMap<>();
    properties.put(ADDRESS, origin.address().name());
    properties.put(KIND, origin.kind().name().toLowerCase(Locale.ROOT));
    if (!origin.subscription().isEmpty()) {
      properties.put(SUBSCRIPTION, origin.subscription());
    }
    if (!origin.clientId().isEmpty()) {
      properties.put(CLIENT_ID, origin.clientId());
    }
    properties.put(REASON, reason.name().toLowerCase(Locale.ROOT));
    properties.put(TIME, now);
    properties.put(ATTEMPTS, attempts);
    if (reason == DeadLetterMoves.Reason.EXPIRED) {
      properties.put(ACTUAL_EXPIRY, now);
    }
    return message.rerouted(OPTIONAL, properties);
  }

  /** Where a letter came from, or null if it does not say. */
  static @Nullable Origin read(MessageView letter) {
    // Malformed properties were not replaced, and so may be the sender's own.
    if (!(letter.property(ADDRESS) instanceof String name)
        || name.isEmpty()
        || name.length() > Address.LONGEST_NAME
        || !letter.hasSoundProperties()) {
      return null;
    }
    if (letter.property(KIND) == null) {
      // A stored letter may have only the name, which is a queue's if the message was sent to a
      // queue.
      Address sentTo = letter.destination();
      return sentTo != null && sentTo.kind() == Address.Kind.QUEUE
          ? new Origin(Origin.Kind.QUEUE, new Address(Address.Kind.QUEUE, name))
          : null;
    }
    return Stream.of(Origin.Kind.values())
        .filter(kind -> kind.name().equalsIgnoreCase(text(letter, KIND)))
        .map(
            kind ->
                new Origin(
                    kind,
                    Address.named(
                        kind == Origin.Kind.QUEUE ? Address.Kind.QUEUE : Address.Kind.TOPIC, name),
                    text(letter, SUBSCRIPTION),
                    text(letter, CLIENT_ID)))
        .findAny()
        .orElse(null);
  }

  private static String text(MessageView letter, String property) {
    return letter.property(property) instanceof String text ? text : "";
  }
}
