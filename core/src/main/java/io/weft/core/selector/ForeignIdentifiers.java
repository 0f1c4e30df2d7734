package io.weft.core.selector;

import io.weft.core.message.Address;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Scalar;
import io.weft.core.name.DestinationName;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The identifiers by which a selector on Artemis or ActiveMQ Classic reads a header. */
final class ForeignIdentifiers {
  static final String REDELIVERED = "JMSRedelivered";

  private static final Scalar DURABLE = new Scalar().setText("DURABLE");
  private static final Scalar NON_DURABLE = new Scalar().setText("NON_DURABLE");

  private ForeignIdentifiers() {}

  /** What reads the header of this name, or null if Weft has none. */
  static @Nullable Expression readerOf(String name) {
    return switch (name) {
      case "AMQPriority" -> Expressions.identifier("JMSPriority");
      case "AMQTimestamp" -> Expressions.identifier("JMSTimestamp");
      case "AMQExpiration" -> Expressions.identifier("JMSExpiration");
      case "AMQUserID" -> Expressions.identifier("JMSMessageID");
      case "AMQDurable" -> (message, count, free) -> message.isPersistent() ? DURABLE : NON_DURABLE;
      case "AMQGroupID", "_AMQ_GROUP_ID" -> propertyOr(PropertyNames.GROUP_ID, name);
      case "_AMQ_GROUP_SEQUENCE" -> propertyOr(PropertyNames.GROUP_SEQUENCE, name);
      case "AMQAddress" ->
          (message, count, free) ->
              text(message.destination(), ForeignIdentifiers::artemisName, message.scalar(free));
      case "JMSDestination" ->
          (message, count, free) ->
              text(message.destination(), ForeignIdentifiers::classicName, message.scalar(free));
      case "JMSReplyTo" ->
          (message, count, free) ->
              text(message.replyTo(), ForeignIdentifiers::classicName, message.scalar(free));
      case REDELIVERED -> (message, count, free) -> message.scalar(free).setBoolean(count > 1);
      default -> null;
    };
  }

  /** Why a selector cannot have this identifier, or null if it can. */
  static @Nullable String refusalOf(String name) {
    return switch (name) {
      case "AMQSize" ->
          "AMQSize is a message's size in Artemis's encoding, which Weft does not use. Have the sender put the size in a property";
      case "JMSActiveMQBrokerInTime", "JMSActiveMQBrokerOutTime" ->
          name + " is a time that ActiveMQ Classic records, and Weft does not. Use JMSTimestamp";
      case "JMSActiveMQBrokerPath" ->
          name + " is a route through ActiveMQ Classic's network of brokers, and Weft has none";
      case "JMSXProducerTXID" ->
          name + " is the sender's transaction, which Weft does not record. Have it set a property";
      case "JMSXGroupFirstForConsumer" ->
          name + " is a mark that ActiveMQ Classic sets, and Weft does not. Use JMSXGroupSeq";
      default -> null;
    };
  }

  private static Expression propertyOr(String first, String second) {
    return (message, count, free) -> {
      Scalar value = message.property(first, message.scalar(free));
      return value.isNull() ? message.property(second, value) : value;
    };
  }

  private static Scalar text(
      @Nullable Address address, Function<DestinationName, String> spelling, Scalar into) {
    return address == null
        ? into.setNull()
        : into.setText(spelling.apply(DestinationName.of(address)));
  }

  /** Artemis gives both parts of {@code address::queue}. */
  private static String artemisName(DestinationName name) {
    return (name.base().name().contains("::") ? name.base() : name.address()).name();
  }

  /** Classic puts the kind before any name but a composite's. */
  private static String classicName(DestinationName name) {
    Address address = name.address();
    return name.isComposite()
        ? address.name()
        : (address.isTemporary() ? "temp-" : "")
            + (address.isTopic() ? "topic://" : "queue://")
            + address.name();
  }
}
