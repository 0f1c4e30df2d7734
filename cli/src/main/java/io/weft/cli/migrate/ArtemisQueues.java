package io.weft.cli.migrate;

import io.weft.core.message.PropertyNames;
import io.weft.core.settings.Printable;
import io.weft.node.policy.PolicySettings;
import java.util.List;
import java.util.Optional;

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
    carryFilter(scope, queue);
    carryAttributes(scope, element);
    if (!queue.isMulticast()) {
      route(queue);
    }
  }

  private void carryFilter(Scope scope, ArtemisAddresses.Queue queue) {
    String filter = queue.filter();
    if (filter.isEmpty()) {
      return;
    }
    if (!queue.isMulticast()
        && queue.name().equals(queue.address())
        && addresses.isShared(queue.address())) {
      queue
          .element()
          .note(
              "Its filter is left out, since it would drop the messages of the address's other queues. Give its consumers the filter as their selector.");
    } else {
      policies.set(scope, PolicySettings.FILTER, filter, queue.element());
    }
  }

  private void carryAttributes(Scope scope, Element queue) {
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

  static Optional<String> selectorOf(Element filter) {
    return filter.text("string").or(filter::value).map(Lines::selector);
  }

  private void route(ArtemisAddresses.Queue queue) {
    if (queue.name().equals(queue.address())) {
      return;
    }
    Scope address = Scope.queue(queue.address());
    Element element = queue.element();
    List<AnycastRoute> routes = addresses.routesOf(queue.address());
    if (addresses.isShared(queue.address())) {
      element.note(
          "Weft does not deal an address's messages out to queues, so they wait in the queue %s and under its policy. Let this queue's consumers read %s, which takes those that its filter matches."
              .formatted(
                  Printable.quote(queue.address()),
                  Printable.quote(queue.address() + "::" + queue.name())));
    }
    // A queue with the address's name must get its messages, and its filter drops the others'.
    boolean hasOwnQueue = routes.stream().anyMatch(each -> each.queue().equals(queue.address()));
    for (AnycastRoute route : routes) {
      if (route.queue().equals(queue.name())
          && policies.forward(address, Scope.queue(route.queue()), route.selector(), element)
          && !hasOwnQueue) {
        policies.set(address, PolicySettings.FORWARD_ONLY, true, element);
      }
    }
    if (routes.size() > 1 && !hasOwnQueue && routes.get(0).queue().equals(queue.name())) {
      element.note(
          "Artemis drops a message that matches no queue of its address. Weft keeps it in the queue %s."
              .formatted(Printable.quote(queue.address())));
    }
    policies.declare(address, element);
  }
}
