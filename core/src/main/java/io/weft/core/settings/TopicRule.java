package io.weft.core.settings;

import java.util.List;
import java.util.Locale;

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

  /** Reads rules such as {@code prices.#=drop,audit=block}. A policy alone is for all topics. */
  static List<TopicRule> parseAll(String text) {
    return Printable.items(text).stream().map(TopicRule::parse).toList();
  }

  private static TopicRule parse(String rule) {
    int equals = rule.indexOf('=');
    String pattern = equals < 0 ? "#" : Printable.trim(rule.substring(0, equals));
    String policy = Printable.trim(rule.substring(equals + 1));
    Setting.require(
        !pattern.isEmpty() && policy.matches("(?i)spill|drop|block"),
        "topics with spill, drop or block, between commas, as in prices.#=drop,audit=block");
    return new TopicRule(pattern, Policy.valueOf(policy.toUpperCase(Locale.ROOT)));
  }
}
