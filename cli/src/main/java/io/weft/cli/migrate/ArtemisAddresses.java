package io.weft.cli.migrate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The addresses and queues that a {@code broker.xml} declares, in any of its three forms. */
final class ArtemisAddresses {
  record Queue(String name, String address, boolean isMulticast, Element element) {
    /** Its filter, which is empty if it has none that can be read. */
    String filter() {
      return Stream.of("filter", "selector")
          .flatMap(key -> element.one(key).stream())
          .flatMap(filter -> ArtemisQueues.selectorOf(filter).stream())
          .reduce("", (earlier, later) -> later);
    }
  }

  private final List<Queue> queues = new ArrayList<>();
  private final Map<Scope, Element> withoutQueue = new LinkedHashMap<>();
  private final Map<String, List<AnycastRoute>> routes = new HashMap<>();

  ArtemisAddresses(Element root, Element core) {
    for (Element address : core.all("addresses", "address")) {
      nameOf(address).ifPresent(name -> addAddress(name, address));
    }
    for (Element queue : core.all("queues", "queue")) {
      nameOf(queue)
          .ifPresent(
              name -> {
                String address = queue.text("address").orElse(name);
                queues.add(new Queue(name, address, !address.equals(name), queue));
              });
    }
    for (Element queue : root.all("jms", "queue")) {
      nameOf(queue).ifPresent(name -> queues.add(new Queue(name, name, false, queue)));
    }
    for (Element topic : root.all("jms", "topic")) {
      nameOf(topic).ifPresent(name -> withoutQueue.put(Scope.topic(name), topic));
    }
  }

  private static Optional<String> nameOf(Element element) {
    Optional<String> name = element.text("name");
    if (name.isEmpty()) {
      element.reject("It has no name that can be read, so it is left out.");
    }
    return name;
  }

  private void addAddress(String address, Element element) {
    for (String routing : List.of("anycast", "multicast")) {
      for (Element queue : element.all(routing, "queue")) {
        nameOf(queue)
            .ifPresent(
                name -> queues.add(new Queue(name, address, routing.equals("multicast"), queue)));
      }
    }
    boolean isAnycast = !element.all("anycast").isEmpty();
    if (isAnycast && element.all("anycast", "queue").isEmpty()) {
      withoutQueue.put(Scope.queue(address), element);
    }
    if ((!isAnycast || !element.all("multicast").isEmpty())
        && element.all("multicast", "queue").isEmpty()) {
      withoutQueue.put(Scope.topic(address), element);
    }
  }

  List<Queue> queues() {
    return queues;
  }

  /** The addresses that have no queue, as the queues or topics that they are to clients. */
  Map<Scope, Element> withoutQueue() {
    return withoutQueue;
  }

  List<Queue> queuesOf(String address) {
    return queues.stream().filter(queue -> queue.address.equals(address)).toList();
  }

  /** The anycast queues that take turns with an address's messages. */
  List<Queue> anycastQueuesOf(String address) {
    return queuesOf(address).stream().filter(queue -> !queue.isMulticast).toList();
  }

  /** Where the messages go that are sent to an address as a queue. */
  List<AnycastRoute> routesOf(String address) {
    return routes.computeIfAbsent(address, name -> AnycastRoute.of(name, anycastQueuesOf(name)));
  }

  /** Whether an address has several queues, whose consumers must share its messages. */
  boolean isShared(String address) {
    return routesOf(address).size() < anycastQueuesOf(address).size();
  }

  /** Whether an address is a topic; absent if it is not declared, or is a queue as well. */
  Optional<Boolean> isTopic(String address) {
    boolean isTopic =
        withoutQueue.containsKey(Scope.topic(address))
            || queuesOf(address).stream().anyMatch(Queue::isMulticast);
    boolean isQueue =
        withoutQueue.containsKey(Scope.queue(address)) || !anycastQueuesOf(address).isEmpty();
    return isTopic == isQueue ? Optional.empty() : Optional.of(isTopic);
  }
}
