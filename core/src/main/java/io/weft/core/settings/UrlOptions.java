package io.weft.core.settings;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what follows a URL's question mark. No error repeats a value, which may be a password. */
final class UrlOptions {
  private static final int NEAR_MISS = 2;
  private static final List<Setting<?>> EMBEDDED =
      Stream.of(ClientSettings.ALL, NodeSettings.ALL, List.<Setting<?>>of(NodeSettings.LISTEN))
          .flatMap(List::stream)
          .toList();

  private UrlOptions() {}

  static Settings parse(String query, boolean embedded) {
    Settings settings = Settings.DEFAULTS;
    for (String option : query.split("[&;]", -1)) {
      if (!option.isBlank()) {
        String[] parts = option.split("=", 2);
        Setting.require(parts.length == 2, "An option has no value; write each as name=value");
        Setting<?> setting = find(decode(parts[0]).strip(), embedded);
        Setting.require(!settings.isGiven(setting), setting.name() + " is given twice");
        String value = decode(parts[1]).strip();
        check(setting, value);
        settings = settings.with(setting, value);
      }
    }
    return settings;
  }

  private static void check(Setting<?> setting, String value) {
    try {
      Objects.requireNonNull(setting.parser().apply(value));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(setting.name() + " must be " + e.getMessage(), e);
    }
  }

  private static String decode(String text) {
    Setting.require(
        !Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find(),
        "A '%' in an option needs two hexadecimal digits after it; write '%' itself as %25");
    // A plus means a space only in web forms.
    return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  private static Setting<?> find(String name, boolean embedded) {
    Setting.require(name.matches("[\\w.-]{1,64}"), "An option's name is missing or malformed");
    List<Setting<?>> allowed = embedded ? EMBEDDED : ClientSettings.ALL;
    for (Setting<?> each : EMBEDDED) {
      if (each.name().equals(name)) {
        Setting.require(
            allowed.contains(each), name + " is a node's setting, which only a vm:// URL can give");
        return each;
      }
    }
    throw new IllegalArgumentException(
        "The option " + Printable.quote(name) + " is unknown; " + advice(name, allowed));
  }

  private static String advice(String name, List<Setting<?>> allowed) {
    List<String> names = allowed.stream().map(Setting::name).toList();
    return names.stream()
        .filter(each -> distance(name, each) <= NEAR_MISS)
        .min(Comparator.comparingInt(each -> distance(name, each)))
        .map(each -> "did you mean " + each + "?")
        .orElse("the options are " + String.join(", ", names));
  }

  /** How many letters must be added, dropped or changed, case aside. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int changed = diagonal + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(changed, 1 + Math.min(row[j], diagonal));
      }
    }
    return row[to.length()];
  }
}
