package io.weft.cli.migrate;

import io.weft.core.message.PropertyNames;
import io.weft.core.settings.Printable;
import io.weft.node.policy.PolicySettings;
import java.util.Optional;
import java.util.stream.Stream;

/** Declares Artemis's addresses and queues. */
record ArtemisQueues(ArtemisAddresses addresses, ArtemisSettings settings, PolicyDraft policies) {
  void translate() {
    addresses.withoutQueue().forEach(policies::declare);
    addresses.queues().forEach(this::carry);
  }

  private void carry(ArtemisAddresses.Queue queue) {
    Scope scope = Scope.queue(queue.name());
    Element element = queue.element();
    if (queue.isMulticast()) {
      policies.set(scope, PolicySettings.TOPIC, queue.address(), element);
      element.note(
          "It is now a queue that collects from the topic. If clients use it as a JMS durable subscription, remove its section, since they make their own.");
    } else {
      policies.declare(scope, element);
    }
    if (!queue.name().equals(queue.address())) {
      // Artemis finds a queue's settings by its address, and Weft by its own name.
      policies.set(scope, settings.ofQueuesAt(queue.address()), element);
    }
    carryAttributes(scope, element);
    if (!queue.isMulticast()) {
      route(queue);
    }
  }

  private void carryAttributes(Scope scope, Element queue) {
    Stream.of("filter", "selector")
        .flatMap(key -> queue.one(key).stream())
        .flatMap(filter -> selectorOf(filter).stream())
        .forEach(selector -> policies.set(scope, PolicySettings.FILTER, selector, queue));
    queue
        .one("exclusive")
        .flatMap(Element::asFlag)
        .ifPresent(is -> policies.set(scope, PolicySettings.EXCLUSIVE, is, queue));
    Optional<String> byFlag =
        queue
            .one("last-value")
            .flatMap(Element::asFlag)
            .map(is -> is ? PropertyNames.LAST_VALUE : "");
    queue
        .text("last-value-key")
        .or(() -> byFlag)
        .ifPresent(key -> policies.set(scope, PolicySettings.LAST_VALUE_KEY, key, queue));
    queue
        .number("ring-size")
        .filter(size -> size > 0)
        .ifPresent(size -> policies.set(scope, ArtemisPolicy.ring(size), queue));
  }

  /** A filter as a JMS selector. One that uses Artemis's own identifiers is reported. */
  static Optional<String> selectorOf(Element filter) {
    Optional<String> selector = filter.text("string").or(filter::value).map(Lines::selector);
    if (selector
        .filter(text -> text.replaceAll("'[^']*'", "").matches("(?s).*\\bAMQ[A-Z].*"))
        .isPresent()) {
      filter.reject(
          "It is left out, since it has one of Artemis's own identifiers. Write it with JMS's, such as JMSPriority for AMQPriority.");
      return Optional.empty();
    }
    return selector;
  }

  private void route(ArtemisAddresses.Queue queue) {
    Scope address = Scope.queue(queue.address());
    if (!addresses.queueOf(queue.address()).equals(queue.name())) {
      queue
          .element()
          .note(
              "Weft does not share an address's messages out among queues, so this one gets none. Let its consumers read %s, or add forwards with selectors."
                  .formatted(Printable.quote(addresses.queueOf(queue.address()))));
    } else if (!queue.name().equals(queue.address())
        && policies.forward(address, Scope.queue(queue.name()), "", queue.element())) {
      policies.set(address, PolicySettings.FORWARD_ONLY, true, queue.element());
      policies.declare(address, queue.element());
    }
  }
}
