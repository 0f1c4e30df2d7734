package io.weft.node.policy;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.settings.ConfigValue;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Spelling;
import io.weft.node.access.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the lines of a policies file into sections. */
final class PolicyParser {
  static final int MOST_SECTIONS = 10_000;
  static final int MOST_WILDCARDS = 1000;

  private static final Pattern HEADING =
      Pattern.compile("(?s)\\[(?:\\h*((?i:queue|topic))\\h*:(?://)?)?(.*?)](\\h*(?:[#;]|//).*)?");
  private static final Pattern ASSIGNED = Pattern.compile("(?s)([\\w.-]{1,100})\\h*[=:](.*)");
  private static final Map<String, Setting<?>> BY_KEY =
      PolicySettings.ALL.stream().collect(Collectors.toMap(each -> key(each.name()), each -> each));

  private final List<Section> sections = new ArrayList<>();
  private int wildcards;

  private PolicyParser() {}

  /** The exception's message is for users, and names the line. */
  static List<Section> parse(Path file, List<String> lines) throws IOException {
    PolicyParser parser = new PolicyParser();
    for (int i = 0; i < lines.size(); i++) {
      try {
        parser.read(Printable.trim(lines.get(i)));
      } catch (IllegalArgumentException e) {
        throw TextFile.mistake(file, i + 1, Printable.reason(e));
      }
    }
    return parser.sections;
  }

  private static String key(String name) {
    return name.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
  }

  private void read(String line) {
    if (line.startsWith("[")) {
      begin(line);
    } else if (!ConfigValue.isComment(line)) {
      Matcher assigned = ASSIGNED.matcher(line);
      Setting.require(
          assigned.matches(),
          "this is neither [PATTERN] nor name = value; a comment starts with #");
      Setting.require(
          !sections.isEmpty(), "a setting must follow a pattern, such as [queue:orders] or [#]");
      set(
          sections.get(sections.size() - 1),
          find(assigned.group(1)),
          ConfigValue.read(Printable.trim(assigned.group(2))));
    }
  }

  private void begin(String line) {
    Matcher heading = HEADING.matcher(line);
    Setting.require(
        heading.matches(), "a pattern stands alone on its line, as in [queue:orders.#]");
    String pattern = DestinationName.withOwnWildcard(Printable.trim(heading.group(2)));
    Setting.require(
        !pattern.isEmpty() && pattern.length() <= Address.LONGEST_NAME,
        "a pattern must have 1 to " + Address.LONGEST_NAME + " characters");
    Setting.require(
        !pattern.matches("(?s).*(,|::|\\?.*=).*|[\"'\\p{Pi}/].*|(?i:temporary|queues|topics):.*"),
        "a section has one name or wildcard, without quotes or options, and perhaps queue: or topic: before it");
    Setting.require(
        Stream.of(pattern.split("\\.", -1)).allMatch(word -> word.matches("[*#]|[^*#>]*")),
        "a wildcard is a whole word between dots, as in orders.* or orders.#");
    wildcards += Wildcard.isPattern(pattern) ? 1 : 0;
    Setting.require(
        sections.size() < MOST_SECTIONS && wildcards <= MOST_WILDCARDS,
        "the file may have %d sections, and %d of them may have wildcards"
            .formatted(MOST_SECTIONS, MOST_WILDCARDS));
    String kind = heading.group(1);
    sections.add(
        new Section(
            kind == null ? null : Address.Kind.valueOf(kind.toUpperCase(Locale.ROOT)), pattern));
  }

  private static Setting<?> find(String name) {
    Setting<?> setting = BY_KEY.get(key(name));
    if (setting == null) {
      throw new IllegalArgumentException(
          Printable.quote(name)
              + " is no setting of a policy"
              + Spelling.nearest(name, PolicySettings.ALL.stream().map(Setting::name).toList())
                  .map(meant -> "; did you mean " + meant + "?")
                  .orElse(""));
    }
    return setting;
  }

  private static void set(Section section, Setting<?> setting, String value) {
    setting.parse(value);
    Setting.require(
        section.kind != Address.Kind.QUEUE || !PolicySettings.OF_TOPICS.contains(setting),
        setting.name() + " is for topics, and this section is for queues");
    Setting.require(
        section.kind == Address.Kind.QUEUE || !PolicySettings.OF_QUEUES.contains(setting),
        setting.name() + " is for queues; write the section as [queue:NAME]");
    if (setting.equals(PolicySettings.FORWARD)) {
      Setting.require(
          section.forwards.size() < PolicySettings.MOST_FORWARDS,
          "a section may have " + PolicySettings.MOST_FORWARDS + " forwards");
      section.forwards.add(PolicySettings.FORWARD.parse(value));
      return;
    }
    Setting.require(
        section.values.put(setting, value.strip()) == null,
        setting.name() + " is given twice in this section");
    if (setting.equals(PolicySettings.DECLARED) || setting.equals(PolicySettings.TOPIC)) {
      Setting.require(
          section.kind != null,
          "a section that declares must say which it is, as in [queue:NAME] or [topic:NAME]");
      Address address = new Address(Objects.requireNonNull(section.kind), section.pattern);
      boolean isVirtual = DestinationName.of(address).parts().get(0).topic() != null;
      Setting.require(
          PolicySettings.isPlain(address) || isVirtual,
          "only one destination can be declared, by its plain name");
      Setting.require(
          !isVirtual || setting.equals(PolicySettings.DECLARED),
          "this queue's name already says which topic it collects from");
    }
  }
}
