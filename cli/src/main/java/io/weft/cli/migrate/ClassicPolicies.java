package io.weft.cli.migrate;

import io.weft.core.settings.Setting;
import io.weft.node.policy.PolicySettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Translates Classic's {@code destinationPolicy}. A destination has only the one entry that matches
 * best, so each section gives every setting, with Classic's default where the entry has none.
 */
final class ClassicPolicies {
  private static final String SHARED_QUEUE = "ActiveMQ.DLQ";

  private ClassicPolicies() {}

  static void translate(Element broker, boolean failsWhenFull, PolicyDraft policies) {
    policies.set(Scope.ALL, PolicySettings.DEAD_LETTER_QUEUE, SHARED_QUEUE, broker);
    policies.set(Scope.ALL, PolicySettings.EXPIRY_QUEUE, SHARED_QUEUE, broker);
    broker.note(
        "By default Classic drops dead and expired messages that are not persistent. Weft keeps those too, so watch the dead-letter queues.");
    broker
        .number("offlineDurableSubscriberTimeout")
        .filter(millis -> millis > 0)
        .ifPresent(
            millis ->
                policies.set(
                    Scope.topic("#"),
                    PolicySettings.SUBSCRIPTION_EXPIRY,
                    Lines.duration(millis),
                    broker));
    for (Element map : broker.all("destinationPolicy", "policyMap")) {
      List<ClassicNames.Rule> rules = new ArrayList<>();
      for (Element entry : map.all("defaultEntry", "policyEntry")) {
        rules.add(new ClassicNames.Rule(Scope.queue("#"), entry));
        rules.add(new ClassicNames.Rule(Scope.topic("#"), entry));
      }
      rules.addAll(ClassicNames.bestLast(map.all("policyEntries", "policyEntry")));
      for (ClassicNames.Rule rule : rules) {
        Map<Setting<?>, Object> values = new LinkedHashMap<>();
        putLetterQueues(rule.entry(), rule.scope().isTopic(), values);
        if (rule.scope().isTopic()) {
          putTopicSettings(rule.entry(), values);
        } else {
          putQueueSettings(rule.entry(), failsWhenFull, values);
        }
        policies.set(rule.scope(), values, rule.entry());
      }
    }
  }

  private static void putLetterQueues(
      Element entry, boolean isTopic, Map<Setting<?>, Object> values) {
    String queue = SHARED_QUEUE;
    boolean keepsExpired = true;
    for (Element strategy : entry.all("deadLetterStrategy", "sharedDeadLetterStrategy")) {
      queue =
          strategy
              .one("deadLetterQueue")
              .flatMap(
                  each ->
                      each.value()
                          .or(() -> each.one("queue", "physicalName").flatMap(Element::value)))
              .orElse(SHARED_QUEUE)
              .replaceFirst("^queue://", "");
      queue = Lines.letterQueue(queue, strategy);
      keepsExpired = strategy.flag("processExpired", true);
    }
    for (Element strategy : entry.all("deadLetterStrategy", "individualDeadLetterStrategy")) {
      String ofQueues = template(strategy, "queue", ".Queue.");
      String ofTopics = template(strategy, "topic", ".Topic.");
      queue = isTopic ? ofTopics : ofQueues;
      keepsExpired = strategy.flag("processExpired", true);
    }
    for (Element strategy : entry.all("deadLetterStrategy", "discarding")) {
      strategy.all("processExpired").forEach(Element::skip);
      queue = "none";
    }
    values.put(PolicySettings.DEAD_LETTER_QUEUE, queue);
    values.put(PolicySettings.EXPIRY_QUEUE, keepsExpired ? queue : "none");
  }

  private static String template(Element strategy, String kind, String infix) {
    // An empty prefix is given on purpose, with a suffix.
    return strategy
            .one(kind + "Prefix")
            .map(each -> each.value().orElse(""))
            .orElse(SHARED_QUEUE + infix)
        + "{name}"
        + strategy.text(kind + "Suffix").orElse("");
  }

  private static void putQueueSettings(
      Element entry, boolean failsWhenFull, Map<Setting<?>, Object> values) {
    // Only without a cursor on the store does the memory limit bound the whole backlog.
    boolean controlsFlow = entry.flag("producerFlowControl", true);
    boolean isBounded =
        entry.one("pendingQueuePolicy", "vmQueueCursor").isPresent() && controlsFlow;
    long bytes = isBounded ? entry.size("memoryLimit").orElse(0L) : 0;
    values.put(PolicySettings.MAX_BYTES, Lines.size(bytes));
    if (bytes > 0) {
      values.put(PolicySettings.WHEN_FULL, failsWhenFull ? "fail" : "wait");
    }
    values.put(PolicySettings.EXCLUSIVE, entry.flag("allConsumersExclusiveByDefault", false));
  }

  private static void putTopicSettings(Element entry, Map<Setting<?>, Object> values) {
    boolean controlsFlow = entry.flag("producerFlowControl", true);
    boolean blocks = entry.one("pendingSubscriberPolicy", "vmCursor").isPresent() && controlsFlow;
    String slow = blocks ? "block" : "spill";
    List<Element> limits = new ArrayList<>();
    entry.all("pendingMessageLimitStrategy", "constantPendingMessageLimitStrategy").stream()
        .filter(strategy -> strategy.number("limit").orElse(-1L) > 0)
        .forEach(limits::add);
    limits.addAll(
        entry.all("pendingMessageLimitStrategy", "prefetchRatePendingMessageLimitStrategy"));
    for (Element limit : limits) {
      slow = "drop";
      limit.all("multiplier").forEach(Element::skip);
      limit.note(
          "A slow subscriber misses messages once it is ringSize bytes behind, and not at a count of messages.");
    }
    values.put(PolicySettings.SLOW_SUBSCRIBER, slow);
    long kept =
        entry.one("subscriptionRecoveryPolicy", "lastImageSubscriptionRecoveryPolicy").isPresent()
            ? 1
            : 0;
    values.put(
        PolicySettings.RETROACTIVE_MESSAGES,
        entry
            .one("subscriptionRecoveryPolicy", "fixedCountSubscriptionRecoveryPolicy")
            .map(policy -> policy.number("maximumSize").orElse(100L))
            .orElse(kept));
  }
}
