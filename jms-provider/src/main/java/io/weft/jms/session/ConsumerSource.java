package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.name.NameOptions;
import io.weft.core.settings.Setting;
import io.weft.jms.destination.WeftDestination;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** What a consumer or a browser reads, with the options in the destination's name applied. */
record ConsumerSource(WeftDestination destination, @Nullable String selector, boolean noLocal) {
  /** As on ActiveMQ Classic, the application's selector wins, but the name's noLocal does. */
  static ConsumerSource of(Destination given, @Nullable String selector, boolean noLocal)
      throws JMSException {
    WeftDestination destination = WeftDestination.from(given);
    NameOptions options = destination.options();
    boolean hasNoLocal = options.isGiven(NameOptions.NO_LOCAL);
    if (hasNoLocal && options.get(NameOptions.NO_LOCAL) && !destination.address().isTopic()) {
      throw new InvalidDestinationException(
          "The "
              + destination.address()
              + " has consumer.noLocal, which Weft has only for topics. Use a selector");
    }
    boolean takesSelector =
        options.isGiven(NameOptions.SELECTOR) && (selector == null || selector.isBlank());
    return new ConsumerSource(
        destination,
        takesSelector ? options.get(NameOptions.SELECTOR) : selector,
        hasNoLocal ? options.get(NameOptions.NO_LOCAL) : noLocal);
  }

  /** The address to ask the node for: the name, and what the connection asks for every consumer. */
  Address address(ConnectionOptions connection) throws JMSException {
    Address address = destination.address();
    boolean isAsked = address.isTopic() ? connection.retroactive() : connection.exclusive();
    Setting<Boolean> option =
        address.isTopic() ? NameOptions.RETROACTIVE : NameOptions.CONSUMER_EXCLUSIVE;
    if (!isAsked || address.isTemporary() || destination.options().isGiven(option)) {
      return address;
    }
    boolean hasMark = address.name().contains("?");
    if (hasMark && destination.options().equals(NameOptions.NONE)) {
      throw new InvalidDestinationException(
          "The connection gives each consumer the option %s, which the %s cannot take: what follows its '?' is not a list of Weft's options"
              .formatted(option.name(), address));
    }
    String separator = hasMark ? "&" : "?";
    return WeftDestination.checkedAddress(
        address.kind(), address.name() + separator + option.name() + "=true");
  }
}
