package io.weft.cli.migrate;

import io.weft.core.message.PropertyNames;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.node.policy.PolicySettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What some {@code address-setting}s come to in Weft's settings, with Artemis's defaults.
 *
 * @param settings the widest first
 */
record ArtemisPolicy(List<Element> settings, ArtemisAddresses addresses) {
  /** A queue that keeps only its latest messages. */
  static Map<Setting<?>, Object> ring(long size) {
    return quota(size, 0, "dropOldest");
  }

  private static Map<Setting<?>, Object> quota(long messages, long bytes, String whenFull) {
    Map<Setting<?>, Object> values = new LinkedHashMap<>();
    values.put(PolicySettings.MAX_MESSAGES, messages);
    values.put(PolicySettings.MAX_BYTES, Lines.size(bytes));
    values.put(PolicySettings.WHEN_FULL, whenFull);
    return values;
  }

  /** Every setting of a queue, or of a topic. */
  Map<Setting<?>, Object> values(boolean isTopic) {
    Map<Setting<?>, Object> values = new LinkedHashMap<>();
    putRedelivery(values);
    values.put(PolicySettings.DEAD_LETTER_QUEUE, letterQueue("dead-letter", "DLQ."));
    values.put(PolicySettings.EXPIRY_QUEUE, letterQueue("expiry", "EXP."));
    values.putAll(quota());
    values.put(PolicySettings.EXCLUSIVE, flag("default-exclusive-queue", false));
    boolean isLastValue = flag("default-last-value-queue", flag("last-value-queue", false));
    values.put(
        PolicySettings.LAST_VALUE_KEY,
        text("default-last-value-key").orElse(isLastValue ? PropertyNames.LAST_VALUE : ""));
    boolean makesQueues = flag("auto-create-queues", flag("auto-create-jms-queues", true));
    boolean makesAddresses = flag("auto-create-addresses", flag("auto-create-jms-topics", true));
    values.put(PolicySettings.AUTO_CREATE, makesAddresses && (isTopic || makesQueues));
    if (isTopic) {
      putTopicSettings(values);
    }
    return values;
  }

  private void putRedelivery(Map<Setting<?>, Object> values) {
    long attempts = number("max-delivery-attempts").orElse(10L);
    long delay = number("redelivery-delay").orElse(0L);
    String multiplier = text("redelivery-delay-multiplier").orElse("1").replaceFirst("\\.0+$", "");
    long longest = number("max-redelivery-delay").orElse(Math.min(Integer.MAX_VALUE, 10 * delay));
    values.put(NodeSettings.MAX_DELIVERY_ATTEMPTS, attempts > 0 ? attempts : -1);
    values.put(NodeSettings.REDELIVERY_DELAY, delay);
    if (delay > 0) {
      values.put(NodeSettings.REDELIVERY_DELAY_MULTIPLIER, multiplier);
      values.put(NodeSettings.MAX_REDELIVERY_DELAY, longest);
    }
  }

  private String letterQueue(String kind, String defaultPrefix) {
    String prefix =
        field(kind + "-queue-prefix").map(each -> each.value().orElse("")).orElse(defaultPrefix);
    String suffix = text(kind + "-queue-suffix").orElse("");
    boolean isForEach = flag("auto-create-" + kind + "-resources", false);
    Element given = field(kind + "-address").filter(each -> !each.raw().isEmpty()).orElse(null);
    if (given == null) {
      return "none";
    }
    // An address that cannot be read must not turn into dropping the messages.
    String address = given.value().orElse(kind.equals("expiry") ? "ExpiryQueue" : "DLQ");
    if (isForEach) {
      return prefix + "{name}" + suffix;
    }
    List<ArtemisAddresses.Queue> queues = addresses.queuesOf(address);
    String queue = Lines.letterQueue(queues.isEmpty() ? address : queues.get(0).name(), given);
    if (queues.size() != 1) {
      given.note(
          "The file gives this address %d queues. Weft keeps these messages in the one queue %s."
              .formatted(queues.size(), Printable.quote(queue)));
    }
    return queue;
  }

  private Map<Setting<?>, Object> quota() {
    long messages = Math.max(0, number("max-size-messages").orElse(0L));
    long bytes = field("max-size-bytes").flatMap(Element::asSize).orElse(0L);
    long pagedMessages = Math.max(0, number("page-limit-messages").orElse(0L));
    long pagedBytes = field("page-limit-bytes").flatMap(Element::asSize).orElse(0L);
    Optional<Element> policy = field("address-full-policy");
    Optional<Element> pagedPolicy = field("page-full-policy");
    if (policy.flatMap(ArtemisPolicy::whenFull).isEmpty()) {
      if (bytes > 0 || messages > 0) {
        field(bytes > 0 ? "max-size-bytes" : "max-size-messages")
            .orElseThrow()
            .note(
                "Under PAGE this only says when paging starts, so it is no quota. For one, set maxBytes or maxMessages.");
      }
      messages = pagedMessages;
      bytes = pagedBytes;
      policy = pagedPolicy;
    }
    String whenFull = policy.flatMap(ArtemisPolicy::whenFull).orElse("wait");
    boolean hasLimit = messages > 0 || bytes > 0;
    long ring = number("default-ring-size").orElse(-1L);
    if (ring > 0) {
      if (hasLimit) {
        policy.ifPresent(
            each -> each.note("A queue has one quota, so a ring size replaces this limit."));
      }
      return ring(ring);
    }
    if (!hasLimit && !whenFull.equals("wait")) {
      policy
          .orElseThrow()
          .note(
              "Where no size is given, senders wait at the node's own limits. Set maxBytes and whenFull there.");
    } else if (whenFull.equals("dropOldest")) {
      policy
          .orElseThrow()
          .note(
              "Artemis drops the newest message, and Weft the oldest. To keep the oldest, set whenFull = fail.");
    }
    return quota(messages, bytes, hasLimit ? whenFull : "wait");
  }

  private static Optional<String> whenFull(Element policy) {
    return policy
        .matching("PAGE|BLOCK|FAIL|DROP", "PAGE, BLOCK, FAIL or DROP")
        .map(Map.of("BLOCK", "wait", "FAIL", "fail", "DROP", "dropOldest")::get);
  }

  private void putTopicSettings(Map<Setting<?>, Object> values) {
    long kept = number("retroactive-message-count").orElse(0L);
    values.put(PolicySettings.RETROACTIVE_MESSAGES, kept);
    if (kept > 0) {
      field("retroactive-message-count")
          .orElseThrow()
          .note(
              "Only a topic's consumer that asks, with ?consumer.retroactive=true, gets these messages, and a restart forgets them.");
    }
    // Artemis deletes a subscription that has messages only if it is told to ignore their count.
    long delay = number("auto-delete-queues-delay").orElse(0L);
    boolean expires =
        delay > 0
            && flag("auto-delete-created-queues", false)
            && number("auto-delete-queues-message-count").orElse(0L) == -1;
    values.put(PolicySettings.SUBSCRIPTION_EXPIRY, expires ? Lines.duration(delay) : "0");
  }

  /** The field of the narrowest setting that has it. */
  private Optional<Element> field(String name) {
    return settings.stream()
        .flatMap(each -> each.one(name).stream())
        .reduce((wider, narrower) -> narrower);
  }

  private Optional<String> text(String name) {
    return field(name).flatMap(Element::value);
  }

  private Optional<Long> number(String name) {
    return field(name).flatMap(Element::asNumber);
  }

  private boolean flag(String name, boolean byDefault) {
    return field(name).flatMap(Element::asFlag).orElse(byDefault);
  }
}
