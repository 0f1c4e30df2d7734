package io.weft.node.policy;

import io.weft.core.message.Address;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TopicRule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The policies of all destinations, as of one reading of the file. The node's settings are the
 * defaults, and each section that matches a destination overrides those before it. Any thread may
 * call.
 */
public final class Policies {
  /** The node's own queue of the messages that it is to repeat. No section applies to it. */
  public static final Address SCHEDULED = new Address(Address.Kind.QUEUE, "weft-scheduled");

  /** The most messages in {@link #SCHEDULED}. */
  private static final int MOST_SCHEDULED = 100_000;

  private static final int MOST_CACHED = 1024;

  private final Settings defaults;
  private final Policy ofScheduled;
  private boolean hasQuotas;
  private final List<Section> sections = new ArrayList<>();

  /**
   * How many of the first sections stand for the node's settings, and so hold for temporary topics
   * too.
   */
  private final int ofSettings;

  /** The positions of the sections with a wildcard, and by name those of the others. */
  private final List<Integer> wildcards = new ArrayList<>();

  private final Map<String, List<Integer>> exact = new HashMap<>();

  /** By the sections that they are made of. */
  private final Map<BitSet, Policy> cache = new ConcurrentHashMap<>();

  private final Set<Address> declared = new LinkedHashSet<>();
  private final Map<Address, Address> topics = new HashMap<>();
  private final Set<LetterQueue> letterQueues = new HashSet<>();

  /** The policies of a node without a file. */
  public Policies(Settings defaults) {
    this(defaults, List.of());
  }

  private Policies(Settings defaults, List<Section> ofFile) {
    this.defaults = defaults;
    ofScheduled =
        Policy.of(
            defaults
                .with(PolicySettings.MAX_MESSAGES, String.valueOf(MOST_SCHEDULED))
                .with(PolicySettings.WHEN_FULL, "fail"),
            List.of());
    // In topicPolicies the first match counts, and here the last.
    for (TopicRule rule : defaults.get(NodeSettings.TOPIC_POLICIES)) {
      sections.add(
          0,
          new Section(Address.Kind.TOPIC, rule.pattern())
              .with(PolicySettings.SLOW_SUBSCRIBER, rule.policy().name()));
    }
    ofSettings = sections.size();
    for (String pattern : Printable.items(defaults.get(NodeSettings.LAST_VALUE_QUEUES))) {
      sections.add(
          new Section(Address.Kind.QUEUE, pattern)
              .with(PolicySettings.LAST_VALUE_KEY, PropertyNames.LAST_VALUE));
    }
    sections.addAll(ofFile);
    for (int i = 0; i < sections.size(); i++) {
      String pattern = sections.get(i).pattern;
      (Wildcard.isPattern(pattern)
              ? wildcards
              : exact.computeIfAbsent(pattern, name -> new ArrayList<>()))
          .add(i);
    }
    Stream.of(PolicySettings.DEAD_LETTER_QUEUE, PolicySettings.EXPIRY_QUEUE)
        .forEach(setting -> letterQueues.add(new LetterQueue(setting.defaultText(), "")));
    ofFile.forEach(this::noteNames);
  }

  /** Reads a file's lines. The exception's message is for users, and names the line. */
  public static Policies parse(Settings defaults, Path file, List<String> lines)
      throws IOException {
    return new Policies(defaults, PolicyParser.parse(file, lines));
  }

  private void noteNames(Section section) {
    section.forwards.forEach(forward -> declared.add(forward.target()));
    hasQuotas |=
        section.values.containsKey(PolicySettings.MAX_MESSAGES)
            || section.values.containsKey(PolicySettings.MAX_BYTES);
    Address address = section.declared();
    if (address != null) {
      declared.add(address);
      Address virtual = DestinationName.of(address).parts().get(0).topic();
      if (virtual != null) {
        topics.put(address, virtual);
      }
    }
    section.values.forEach(
        (setting, value) -> {
          if (setting.equals(PolicySettings.TOPIC)) {
            topics.put(Objects.requireNonNull(address), PolicySettings.TOPIC.parse(value));
            declared.add(PolicySettings.TOPIC.parse(value));
          } else if (setting.equals(PolicySettings.DEAD_LETTER_QUEUE)
              || setting.equals(PolicySettings.EXPIRY_QUEUE)) {
            letterQueues.add(new LetterQueue(value, ""));
          }
        });
  }

  public Policy of(Address address) {
    if (address.equals(SCHEDULED)) {
      return ofScheduled;
    }
    int applicable = address.isTemporary() ? ofSettings : sections.size();
    BitSet matching = new BitSet();
    for (List<Integer> positions :
        List.of(wildcards, exact.getOrDefault(address.name(), List.of()))) {
      for (int position : positions) {
        if (position < applicable && sections.get(position).covers(address)) {
          matching.set(position);
        }
      }
    }
    if (cache.size() >= MOST_CACHED) {
      cache.clear();
    }
    return cache.computeIfAbsent(matching, this::merge);
  }

  private Policy merge(BitSet matching) {
    Settings settings = defaults;
    List<Forward> forwards = new ArrayList<>();
    for (int position : matching.stream().toArray()) {
      Section section = sections.get(position);
      for (Map.Entry<Setting<?>, String> each : section.values.entrySet()) {
        settings = settings.with(each.getKey(), each.getValue());
      }
      forwards.addAll(section.forwards);
    }
    return Policy.of(settings, forwards);
  }

  /**
   * The destinations that exist from the start: the declared ones, and those that a policy forwards
   * to or collects from.
   */
  public Set<Address> declared() {
    return Collections.unmodifiableSet(declared);
  }

  /** Whether any section sets a quota. */
  public boolean hasQuotas() {
    return hasQuotas;
  }

  /** The topic that a declared queue collects from, or null. */
  public @Nullable Address topicOf(Address queue) {
    return topics.get(queue);
  }

  /** Whether a declared queue collects from this topic. */
  public boolean isCollected(Address topic) {
    return topic.isTopic()
        && topics.values().stream()
            .anyMatch(each -> new Wildcard(each.name()).matches(topic.name()));
  }

  /** Whether dead letters or expired messages may go to this queue. */
  public boolean isLetterQueue(Address queue) {
    return letterQueues.stream().anyMatch(each -> each.makes(queue));
  }
}
