package io.weft.cli.migrate;

import io.weft.core.settings.NodeSettings;
import io.weft.node.policy.PolicySettings;
import java.util.List;

/**
 * Translates Classic's {@code redeliveryPlugin}, and the redelivery that its clients have by
 * default.
 */
final class ClassicRedelivery {
  private static final long REDELIVERIES = 6;
  private static final long DELAY = 1000;

  private ClassicRedelivery() {}

  static void translate(Element broker, PolicyDraft policies) {
    List<Element> maps =
        broker.all("plugins", "redeliveryPlugin", "redeliveryPolicyMap", "redeliveryPolicyMap");
    List<Element> defaults =
        maps.stream().flatMap(map -> map.all("defaultEntry", "redeliveryPolicy").stream()).toList();
    if (defaults.isEmpty()) {
      policies.set(Scope.ALL, NodeSettings.MAX_DELIVERY_ATTEMPTS, REDELIVERIES + 1, broker);
      policies.set(Scope.ALL, NodeSettings.REDELIVERY_DELAY, DELAY, broker);
      policies.set(Scope.ALL, NodeSettings.REDELIVERY_DELAY_MULTIPLIER, 1, broker);
      policies.set(Scope.ALL, PolicySettings.ORDERED_REDELIVERY, true, broker);
      broker.note(
          "Classic's clients redeliver six times, a second apart and in order, and so does the section [#]. Weft holds back the whole queue meanwhile, and not one consumer; remove orderedRedelivery if order does not matter.");
    }
    defaults.forEach(policy -> carry(Scope.ALL, policy, policies));
    for (Element map : maps) {
      ClassicNames.bestLast(map.all("redeliveryPolicyEntries", "redeliveryPolicy"))
          .forEach(rule -> carry(rule.scope(), rule.entry(), policies));
    }
  }

  private static void carry(Scope scope, Element policy, PolicyDraft policies) {
    long redeliveries = policy.number("maximumRedeliveries").orElse(REDELIVERIES);
    long first = policy.number("initialRedeliveryDelay").orElse(DELAY);
    long later = policy.number("redeliveryDelay").orElse(DELAY);
    long longest = policy.number("maximumRedeliveryDelay").orElse(-1L);
    String multiplier = policy.text("backOffMultiplier").orElse("5");
    boolean grows = policy.flag("useExponentialBackOff", false);
    long delay = grows && first > 0 ? first : later;
    if (delay != first) {
      policy.note(
          "Weft has no separate delay for the first redelivery, which waits " + delay + " ms too.");
    }
    policies.set(
        scope,
        NodeSettings.MAX_DELIVERY_ATTEMPTS,
        redeliveries < 0 ? -1 : redeliveries + 1,
        policy);
    policies.set(scope, NodeSettings.REDELIVERY_DELAY, delay, policy);
    policies.set(scope, NodeSettings.REDELIVERY_DELAY_MULTIPLIER, grows ? multiplier : "1", policy);
    if (grows) {
      policies.set(
          scope,
          NodeSettings.MAX_REDELIVERY_DELAY,
          longest < 0 ? Integer.MAX_VALUE : longest,
          policy);
    }
    policies.set(scope, PolicySettings.ORDERED_REDELIVERY, false, policy);
  }
}
