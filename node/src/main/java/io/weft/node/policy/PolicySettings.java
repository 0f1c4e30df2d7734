package io.weft.node.policy;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.TopicRule;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that a section of the policies file can give. */
public final class PolicySettings {
  /** The most forwards in one section. */
  public static final int MOST_FORWARDS = 64;

  private static final Pattern DURATION = Pattern.compile("(?i)(\\d{1,9}) ?([smhd])");
  private static final Pattern FORWARD_TO =
      Pattern.compile("(?s)(queue|topic)://(.+?)(?:\\h+(?i:where)(?:\\h+(.*))?)?");

  public static final Setting<String> DEAD_LETTER_QUEUE =
      new Setting<>(
          "deadLetterQueue",
          "DLQ",
          "Where a message goes once its attempts are spent; {name} stands for the destination's name, and none drops it.",
          PolicySettings::letterQueue);
  public static final Setting<String> EXPIRY_QUEUE =
      new Setting<>(
          "expiryQueue",
          "ExpiryQueue",
          "The same for a message that expires.",
          PolicySettings::letterQueue);
  public static final Setting<Boolean> ORDERED_REDELIVERY =
      Setting.flag(
          "orderedRedelivery",
          "false",
          "Holds back the whole queue while a message waits for its redelivery.");
  public static final Setting<Long> MAX_MESSAGES =
      Setting.number(
          "maxMessages",
          "0",
          0,
          1L << 50,
          "The most messages in a queue, or in each of a topic's named subscriptions; 0 is no limit.");
  public static final Setting<Long> MAX_BYTES =
      Setting.size("maxBytes", "0", 0, 1L << 50, "The same for their size.");
  public static final Setting<Quota.WhenFull> WHEN_FULL =
      new Setting<>(
          "whenFull",
          "wait",
          "What a send does at that quota: wait, fail or dropOldest.",
          text -> choice(Quota.WhenFull.values(), text, "wait, fail or dropOldest"));
  public static final Setting<Boolean> EXCLUSIVE =
      Setting.flag("exclusive", "false", "Gives all messages to one consumer at a time.");
  public static final Setting<String> LAST_VALUE_KEY =
      Setting.text(
          "lastValueKey", "", "Keeps one waiting message for each value of this property.");
  public static final Setting<Optional<MessageSelector>> FILTER =
      new Setting<>(
          "filter",
          "",
          "The selector of the messages that a queue takes; it drops the others.",
          text -> Optional.ofNullable(selector(text)));
  public static final Setting<Forward> FORWARD =
      new Setting<>(
          "forward",
          "",
          "Sends a copy to queue://NAME or topic://NAME, which may be followed by where SELECTOR. It may be given several times.",
          PolicySettings::forward);
  public static final Setting<Boolean> FORWARD_ONLY =
      Setting.flag(
          "forwardOnly",
          "false",
          "Keeps a message that is forwarded out of the destination itself.");
  public static final Setting<TopicRule.Policy> SLOW_SUBSCRIBER =
      new Setting<>(
          "slowSubscriber",
          "spill",
          "What a topic does about a slow plain subscriber: spill, drop or block.",
          text -> choice(TopicRule.Policy.values(), text, "spill, drop or block"));
  public static final Setting<Long> RETROACTIVE_MESSAGES =
      Setting.number(
          "retroactiveMessages",
          "0",
          0,
          10_000,
          "How many of its latest messages a topic keeps for retroactive consumers.");
  public static final Setting<Boolean> RECORDS_IN_NOTICES =
      Setting.flag(
          "recordsInNotices",
          "false",
          "Has a topic's RDMA multicast notices carry small messages, encrypted. That spares a Read, but lets one subscriber pose as the publisher to the others.");
  public static final Setting<Long> SUBSCRIPTION_EXPIRY =
      new Setting<>(
          "subscriptionExpiry",
          "0",
          "Deletes a durable subscription that has had no consumer for so long, as in 90s, 30m, 12h or 7d; 0 is never.",
          PolicySettings::millis);
  public static final Setting<Boolean> DIRECT =
      Setting.flag(
          "direct", "true", "Whether messages may go straight from producers to consumers.");
  public static final Setting<Boolean> AUTO_CREATE =
      Setting.flag("autoCreate", "true", "Whether a destination is made on first use.");
  public static final Setting<Integer> PARTITION =
      new Setting<>(
          "partition",
          "any",
          "The partition in which a new destination is made, counted from 0.",
          PolicySettings::partition);
  public static final Setting<Boolean> DECLARED =
      Setting.flag(
          "declared",
          "false",
          "Makes the one queue or topic that the section names, and keeps it.");
  public static final Setting<Address> TOPIC =
      new Setting<>(
          "topic",
          "",
          "Declares the one queue that the section names, and has it collect this topic's or wildcard's messages.",
          PolicySettings::topic);

  static final List<Setting<?>> OF_QUEUES = List.of(FILTER, TOPIC);
  static final List<Setting<?>> OF_TOPICS =
      List.of(SLOW_SUBSCRIBER, RETROACTIVE_MESSAGES, RECORDS_IN_NOTICES, SUBSCRIPTION_EXPIRY);

  /** The four of {@link NodeSettings} have the node's own values as their defaults. */
  public static final List<Setting<?>> ALL =
      List.of(
          NodeSettings.MAX_DELIVERY_ATTEMPTS,
          NodeSettings.REDELIVERY_DELAY,
          NodeSettings.REDELIVERY_DELAY_MULTIPLIER,
          NodeSettings.MAX_REDELIVERY_DELAY,
          ORDERED_REDELIVERY,
          DEAD_LETTER_QUEUE,
          EXPIRY_QUEUE,
          MAX_MESSAGES,
          MAX_BYTES,
          WHEN_FULL,
          EXCLUSIVE,
          LAST_VALUE_KEY,
          FORWARD,
          FORWARD_ONLY,
          DIRECT,
          AUTO_CREATE,
          PARTITION,
          DECLARED,
          FILTER,
          TOPIC,
          SLOW_SUBSCRIBER,
          RETROACTIVE_MESSAGES,
          RECORDS_IN_NOTICES,
          SUBSCRIPTION_EXPIRY);

  private PolicySettings() {}

  /** Whether an address names one lasting destination, with no syntax. */
  static boolean isPlain(Address address) {
    String name = address.name();
    return !name.isEmpty()
        && name.length() <= Address.LONGEST_NAME
        && !DestinationName.hasSyntax(address)
        && !Wildcard.isPattern(name)
        && !Address.isTemporaryName(name)
        && !address.equals(Policies.SCHEDULED);
  }

  private static String letterQueue(String text) {
    String sample = text.replaceFirst(Pattern.quote(LetterQueue.NAME), "x");
    Setting.require(
        isPlain(new Address(Address.Kind.QUEUE, sample))
            && !sample.matches("(?s)queue:.*|.*[{}].*")
            && !text.equals(LetterQueue.NAME),
        "none, or a queue's plain name, which may hold {name} once");
    return text;
  }

  private static <E extends Enum<E>> E choice(E[] constants, String text, String expected) {
    return Stream.of(constants)
        .filter(each -> each.name().replace("_", "").equalsIgnoreCase(text.replaceAll("[-_ ]", "")))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException(expected));
  }

  private static @Nullable MessageSelector selector(@Nullable String text) {
    try {
      return MessageSelector.compile(text);
    } catch (SelectorException e) {
      throw new IllegalArgumentException("a valid selector (" + Printable.reason(e) + ")", e);
    }
  }

  private static Forward forward(String text) {
    String expected =
        "queue://NAME or topic://NAME with one plain name, and perhaps where SELECTOR";
    Matcher parts = FORWARD_TO.matcher(text);
    Setting.require(parts.matches(), expected);
    Address.Kind kind = parts.group(1).equals("queue") ? Address.Kind.QUEUE : Address.Kind.TOPIC;
    Address target = new Address(kind, parts.group(2));
    boolean lacksSelector = parts.group(3) == null && parts.end(2) < text.length();
    // A name with a comparison in it is a selector that lacks its "where".
    Setting.require(
        isPlain(target) && !lacksSelector && !target.name().matches("(?s)[/\\h].*|.*\\h.*[=<>'].*"),
        expected);
    return new Forward(target, selector(parts.group(3)));
  }

  private static Address topic(String text) {
    Address topic = new Address(Address.Kind.TOPIC, DestinationName.withOwnWildcard(text));
    Setting.require(
        !text.isEmpty()
            && text.length() <= Address.LONGEST_NAME
            && !DestinationName.hasSyntax(topic)
            && !Address.isTemporaryName(text)
            && !text.startsWith("topic:"),
        "one topic's name or wildcard, with no prefix");
    return topic;
  }

  private static int partition(String text) {
    if (text.equalsIgnoreCase("any")) {
      return Policy.ANY_PARTITION;
    }
    Setting.require(
        text.matches("\\d{1,3}") && Integer.parseInt(text) < 256, "any, or a number from 0 to 255");
    return Integer.parseInt(text);
  }

  private static long millis(String text) {
    if (text.equals("0")) {
      return 0;
    }
    Matcher duration = DURATION.matcher(text);
    Setting.require(
        duration.matches(), "0, or a whole number with a unit, as in 90s, 30m, 12h or 7d");
    TimeUnit unit =
        switch (duration.group(2).toLowerCase(Locale.ROOT)) {
          case "s" -> TimeUnit.SECONDS;
          case "m" -> TimeUnit.MINUTES;
          case "h" -> TimeUnit.HOURS;
          default -> TimeUnit.DAYS;
        };
    return unit.toMillis(Long.parseLong(duration.group(1)));
  }
}
