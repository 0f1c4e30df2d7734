package io.weft.core.name;

import io.weft.core.message.PropertyNames;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options that follow a question mark in a destination's name. Immutable. */
public final class NameOptions {
  public static final NameOptions NONE = new NameOptions(Settings.DEFAULTS, List.of());

  public static final Setting<String> LAST_VALUE =
      Setting.text("last-value", "false", "Keeps one message for each _AMQ_LVQ_NAME.");
  public static final Setting<String> LAST_VALUE_KEY =
      Setting.text("last-value-key", "", "Keeps one message for each value of this property.");
  public static final Setting<Boolean> EXCLUSIVE =
      Setting.flag("exclusive", "false", "Gives all of the queue's messages to one consumer.");
  public static final Setting<String> FILTER =
      encoded("filter-string", "The selector of the messages that the queue takes.");

  public static final Setting<Boolean> CONSUMER_EXCLUSIVE =
      Setting.flag("consumer.exclusive", "false", "Asks for all of the queue's messages.");
  public static final Setting<Long> CONSUMER_PRIORITY =
      Setting.number(
          "consumer.priority",
          "0",
          Integer.MIN_VALUE,
          Integer.MAX_VALUE,
          "Puts the consumer before those with a lower one.");
  public static final Setting<Long> PREFETCH_SIZE =
      Setting.number(
          "consumer.prefetchSize",
          "1000",
          0,
          Integer.MAX_VALUE,
          "The most messages that the consumer fetches ahead.");
  public static final Setting<Boolean> RETROACTIVE =
      Setting.flag("consumer.retroactive", "false", "Starts with the topic's history.");
  public static final Setting<Boolean> NO_LOCAL =
      Setting.flag("consumer.noLocal", "false", "Replaces the subscriber's noLocal.");
  public static final Setting<String> SELECTOR =
      encoded("consumer.selector", "The selector of a consumer that has none of its own.");

  /**
   * IBM MQ's codes: -2 and -1 leave it to the application, 2 is persistent, and 1 and 3 are not.
   */
  public static final Setting<Long> PERSISTENCE =
      Setting.number("persistence", "-2", -2, 3, "Replaces each send's delivery mode.");

  public static final Setting<Long> PRIORITY =
      Setting.number("priority", "-2", -2, 9, "Unless negative, replaces each send's priority.");
  public static final Setting<Long> EXPIRY =
      Setting.number(
          "expiry",
          "-2",
          -2,
          Long.MAX_VALUE,
          "Unless negative, replaces each send's time to live.");

  private static final List<Setting<?>> OF_QUEUE =
      List.of(LAST_VALUE, LAST_VALUE_KEY, EXCLUSIVE, FILTER);

  /** By {@link #key}. */
  private static final Map<String, Setting<?>> SUPPORTED =
      Stream.concat(
              OF_QUEUE.stream(),
              Stream.of(
                  CONSUMER_EXCLUSIVE,
                  CONSUMER_PRIORITY,
                  PREFETCH_SIZE,
                  RETROACTIVE,
                  NO_LOCAL,
                  SELECTOR,
                  PERSISTENCE,
                  PRIORITY,
                  EXPIRY))
          .collect(Collectors.toUnmodifiableMap(each -> key(each.name()), each -> each));

  /** The options that only tune another provider's client, or choose its format on the wire. */
  private static final Pattern TUNING =
      Pattern.compile(
          "consumer\\.(dispatchasync|optimizedacknowledge)|targetclient|ccsid|encoding|failifquiesce"
              + "|putasyncallowed|readaheadallowed|readaheadclosepolicy|receiveccsid|receiveconversion"
              + "|brokerversion|brokerdursubqueue|brokerccdursubqueue|messagebody|replytostyle|multicast");

  /** The options that Weft lacks, with the values that ask for what it does anyway. */
  private static final Pattern HONOURED =
      Pattern.compile(
          "(max\\.consumers|ring\\.size|group\\.buckets|delay\\.before\\.dispatch)=-1"
              + "|(non\\.destructive|purge\\.on\\.no\\.consumers|group\\.rebalance|consumer\\.browser"
              + "|mdreadenabled|mdwriteenabled)=false|(durable|enabled)=true"
              + "|(consumers\\.before\\.dispatch|consumer\\.maximumpendingmessagelimit|mdmessagecontext"
              + "|wildcardformat)=0");

  private static final Map<String, String> ADVICE =
      Map.of(
          "ring.size", "Give the queue a policy with maxMessages and whenFull = dropOldest",
          "max.consumers", "For one active consumer at a time, write exclusive=true",
          "consumer.maximumpendingmessagelimit",
              "Give the topic a policy with slowSubscriber = drop",
          "consumer.browser", "Use a QueueBrowser");

  private final Settings values;
  private final List<String> ignored;

  private NameOptions(Settings values, List<String> ignored) {
    this.values = values;
    this.ignored = List.copyOf(ignored);
  }

  /** A selector, which the other brokers read as they would a URL's parameter. */
  private static Setting<String> encoded(String name, String meaning) {
    return new Setting<>(
        name,
        "",
        meaning,
        text -> {
          Setting.require(
              !text.matches("(?s).*%(?!\\p{XDigit}{2}).*"), "encoded as in a URL, with %25 for %");
          return URLDecoder.decode(text, StandardCharsets.UTF_8);
        });
  }

  /** Classic writes {@code consumer.priority} where Artemis writes {@code consumer-priority}. */
  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replace('-', '.');
  }

  /** Reads what follows the question mark, or throws an {@link IllegalArgumentException}. */
  static NameOptions parse(String query) {
    Settings values = Settings.DEFAULTS;
    List<String> ignored = new ArrayList<>();
    for (String option : query.split("&", -1)) {
      if (option.isBlank()) {
        continue;
      }
      String[] parts = option.split("=", 2);
      String name = parts[0].strip();
      String shown = "its option " + Printable.quote(name);
      Setting.require(parts.length == 2 && !parts[1].isBlank(), shown + " has no value");
      String key = key(name);
      Setting<?> setting = SUPPORTED.get(key);
      if (setting != null) {
        values = values.with(setting, parts[1]);
      } else if (TUNING.matcher(key).matches()) {
        ignored.add(name);
      } else {
        Setting.require(
            HONOURED.matcher(key + "=" + parts[1].strip().toLowerCase(Locale.ROOT)).matches(),
            "Weft does not have " + shown + ". " + ADVICE.getOrDefault(key, "Remove it"));
      }
    }
    return new NameOptions(values, ignored);
  }

  public <T> T get(Setting<T> option) {
    return values.get(option);
  }

  public boolean isGiven(Setting<?> option) {
    return values.isGiven(option);
  }

  /** The names of the tuning options, which have no effect. */
  public List<String> ignored() {
    return ignored;
  }

  /** The property that makes the queue a last-value queue, or an empty string. */
  public String lastValueKey() {
    return !isGiven(LAST_VALUE_KEY) && get(LAST_VALUE).equalsIgnoreCase("true")
        ? PropertyNames.LAST_VALUE
        : get(LAST_VALUE_KEY);
  }

  /**
   * Whether any option sets an attribute of the queue itself, which outlasts the user of the name.
   */
  public boolean configuresQueue() {
    return OF_QUEUE.stream().anyMatch(this::isGiven);
  }
}
