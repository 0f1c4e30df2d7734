package io.weft.cli.migrate;

import io.weft.core.settings.Setting;
import io.weft.node.policy.PolicySettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Translates Artemis's {@code address-settings}. Artemis merges all that match an address, field by
 * field, and several fields make one of Weft's settings. So each section is translated together
 * with the wider ones, and gives what it changes.
 */
final class ArtemisSettings {
  private record Rule(Scope scope, Element setting) {}

  private final Element core;
  private final ArtemisAddresses addresses;
  private final List<Rule> rules = new ArrayList<>();

  ArtemisSettings(Element core, ArtemisWildcards wildcards, ArtemisAddresses addresses) {
    this.core = core;
    this.addresses = addresses;
    for (Element setting : core.all("address-settings", "address-setting")) {
      if (ArtemisWildcards.isInternal(setting)) {
        setting.skip();
      } else {
        wildcards.scopeOf(setting).ifPresent(scope -> rules.add(new Rule(scope, setting)));
      }
    }
    rules.sort(Comparator.comparing(Rule::scope, ArtemisWildcards.WIDEST_FIRST));
  }

  void translate(PolicyDraft policies) {
    Map<Setting<?>, Object> general = policyOf(covering(Scope.ALL, rules)).values(false);
    if (Stream.of(PolicySettings.DEAD_LETTER_QUEUE, PolicySettings.EXPIRY_QUEUE)
        .map(general::get)
        .anyMatch("none"::equals)) {
      core.note(
          "Without a dead-letter or an expiry address, Artemis drops such messages. The section [#] does the same; to keep them, remove its lines that say none.");
    }
    if (covering(Scope.ALL, rules).isEmpty()) {
      policies.set(Scope.ALL, general, core);
    }
    for (int i = 0; i < rules.size(); i++) {
      Rule rule = rules.get(i);
      carry(rule, covering(rule.scope, rules.subList(0, i)), policies);
      for (Rule other : rules.subList(0, i)) {
        if (other.scope.crosses(rule.scope)) {
          rule.setting.note(
              "The setting at %s matches some of the same names. Check those, since a limit in one and its policy in the other are not combined."
                  .formatted(other.setting.place()));
        }
      }
    }
  }

  private void carry(Rule rule, List<Element> wider, PolicyDraft policies) {
    ArtemisPolicy merged =
        policyOf(Stream.concat(wider.stream(), Stream.of(rule.setting)).toList());
    Map<Setting<?>, Object> ofQueues = merged.values(false);
    Map<Setting<?>, Object> ofTopics = merged.values(true);
    Set<Setting<?>> changed =
        new HashSet<>(rule.scope.equals(Scope.ALL) ? ofTopics.keySet() : Set.of());
    for (boolean isTopic : List.of(false, true)) {
      addDifferences(merged.values(isTopic), policyOf(wider).values(isTopic), changed);
      // It may repeat a wider setting's value, to override one that matches only some of its names.
      addDifferences(
          policyOf(List.of(rule.setting)).values(isTopic),
          policyOf(List.of()).values(isTopic),
          changed);
    }
    ofTopics.keySet().retainAll(changed);
    ofQueues.keySet().retainAll(changed);
    Map<Setting<?>, Object> ofBoth = new LinkedHashMap<>(ofQueues);
    ofBoth.entrySet().retainAll(ofTopics.entrySet());
    policies.set(rule.scope, ofBoth, rule.setting);
    ofQueues.keySet().removeAll(ofBoth.keySet());
    ofTopics.keySet().removeAll(ofBoth.keySet());
    policies.set(Scope.queue(rule.scope.pattern()), ofQueues, rule.setting);
    policies.set(Scope.topic(rule.scope.pattern()), ofTopics, rule.setting);
  }

  private static void addDifferences(
      Map<Setting<?>, Object> now, Map<Setting<?>, Object> before, Set<Setting<?>> changed) {
    now.keySet().stream()
        .filter(each -> !Objects.equals(now.get(each), before.get(each)))
        .forEach(changed::add);
  }

  private static List<Element> covering(Scope scope, List<Rule> among) {
    return among.stream().filter(rule -> rule.scope.covers(scope)).map(Rule::setting).toList();
  }

  private ArtemisPolicy policyOf(List<Element> settings) {
    return new ArtemisPolicy(settings, addresses);
  }

  /** Every setting of the queues of one address. */
  Map<Setting<?>, Object> ofQueuesAt(String address) {
    Map<Setting<?>, Object> values =
        policyOf(covering(new Scope(null, address), rules)).values(false);
    values.remove(PolicySettings.AUTO_CREATE);
    values.replaceAll((setting, value) -> value.toString().replace("{name}", address));
    return values;
  }
}
