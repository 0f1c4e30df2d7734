package io.weft.cli.migrate;

import io.weft.core.message.Address;
import io.weft.node.policy.PolicySettings;
import java.util.List;
import java.util.Optional;

/** Translates Classic's declared, composite and virtual destinations. */
final class ClassicDestinations {
  private ClassicDestinations() {}

  static void translate(Element broker, PolicyDraft policies) {
    for (Element declared : broker.all("destinations")) {
      ClassicNames.destinations(declared).forEach(each -> policies.declare(each, declared));
    }
    for (Element virtual :
        broker.all(
            "destinationInterceptors", "virtualDestinationInterceptor", "virtualDestinations")) {
      virtual.all("virtualTopic").forEach(ClassicDestinations::checkVirtualTopic);
      virtual
          .all("compositeQueue")
          .forEach(each -> carryComposite(each, Address.Kind.QUEUE, policies));
      virtual
          .all("compositeTopic")
          .forEach(each -> carryComposite(each, Address.Kind.TOPIC, policies));
    }
  }

  private static void checkVirtualTopic(Element topic) {
    if (!topic.text("name").orElse(">").startsWith("VirtualTopic.")
        || !topic.text("prefix").orElse("Consumer.*.").equals("Consumer.*.")
        || topic.text("postfix").isPresent()) {
      topic.reject(
          "Weft knows only VirtualTopic.X with Consumer.NAME.VirtualTopic.X. Give each consumer's queue a section [queue:NAME] with topic = TOPIC.");
    }
  }

  private static void carryComposite(Element composite, Address.Kind kind, PolicyDraft policies) {
    boolean isOnly = composite.flag("forwardOnly", true);
    List<Scope> sources = ClassicNames.scopes(composite, "name", kind);
    if (sources.isEmpty()) {
      composite.reject("It has no name that can be read, so it is left out.");
    }
    for (Scope source : sources) {
      boolean takesAll = false;
      for (Element targets : composite.all("forwardTo")) {
        for (Scope target : ClassicNames.destinations(targets)) {
          takesAll |= policies.forward(source, target, "", composite);
        }
        for (Element filtered : targets.all("filteredDestination")) {
          Optional<String> selector = filtered.text("selector");
          if (selector.isEmpty()) {
            filtered.reject("It has no selector that can be read, so it is left out.");
          } else {
            ClassicNames.scopesOf(filtered)
                .forEach(target -> policies.forward(source, target, selector.get(), filtered));
          }
        }
      }
      policies.set(source, PolicySettings.FORWARD_ONLY, isOnly, composite);
      if (isOnly && !takesAll) {
        composite.note(
            "Classic drops a message that matches no target. Weft keeps it in this destination.");
      }
    }
  }
}
