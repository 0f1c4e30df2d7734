package io.weft.core.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What becomes of a slow plain subscriber to the topics that a name or wildcard matches. */
public record TopicRule(String pattern, Policy policy) {
  /** What a topic does when its ring is about to overtake a subscriber. */
  public enum Policy {
    /** Keeps what the subscriber needs, up to a limit. */
    SPILL,
    /** Moves the subscriber on, and tells it what it missed. */
    DROP,
    /** Makes publishers wait. */
    BLOCK
  }

  private static final Pattern RULE =
      Pattern.compile("(?is)\\s*(?:(\\S.*?)\\s*=\\s*)?(spill|drop|block)\\s*");

  /** Reads rules such as {@code prices.#=drop,audit=block}. A policy alone is for all topics. */
  static List<TopicRule> parseAll(String text) {
    List<TopicRule> rules = new ArrayList<>();
    for (String each : text.split(",", -1)) {
      if (!each.isBlank()) {
        Matcher rule = RULE.matcher(each);
        Setting.require(
            rule.matches() && each.indexOf('=') == each.lastIndexOf('='),
            "topics with spill, drop or block, between commas, as in prices.#=drop,audit=block");
        rules.add(
            new TopicRule(
                Objects.requireNonNullElse(rule.group(1), "#"),
                Policy.valueOf(rule.group(2).toUpperCase(Locale.ROOT))));
      }
    }
    return rules;
  }
}
