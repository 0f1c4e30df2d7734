package io.weft.cli.migrate;

import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import java.util.ArrayList;
import java.util.List;

/**
 * One of Weft's queues that gets what is sent to an anycast address of Artemis.
 *
 * @param selector which of the messages it gets; empty for all
 */
record AnycastRoute(String queue, String selector) {
  /**
   * The routes of an address. Artemis gives a message to one of the queues whose filters match it,
   * while every forward that matches sends a copy. So several queues have a route each only if no
   * message can match two. Otherwise the messages stay in the queue of the address's name, where
   * the consumers of {@code address::queue} share them.
   */
  static List<AnycastRoute> of(String address, List<ArtemisAddresses.Queue> queues) {
    if (queues.size() == 1) {
      return List.of(new AnycastRoute(queues.get(0).name(), ""));
    }
    List<AnycastRoute> filtered =
        queues.stream().map(each -> new AnycastRoute(each.name(), each.filter())).toList();
    return !filtered.isEmpty() && areDisjoint(filtered)
        ? filtered
        : List.of(new AnycastRoute(address, ""));
  }

  private static boolean areDisjoint(List<AnycastRoute> routes) {
    List<MessageSelector> earlier = new ArrayList<>();
    for (AnycastRoute route : routes) {
      try {
        MessageSelector selector = MessageSelector.compile(route.selector);
        if (selector == null || !earlier.stream().allMatch(selector::excludes)) {
          return false;
        }
        earlier.add(selector);
      } catch (SelectorException reportedWithItsQueue) {
        return false;
      }
    }
    return true;
  }

  /** The selector of this route's messages among those of another selector, which may be empty. */
  String among(String other) {
    return selector.isEmpty() || other.isEmpty()
        ? selector + other
        : "(" + other + ") AND (" + selector + ")";
  }
}
