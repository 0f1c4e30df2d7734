package io.weft.jms.message;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import java.io.InvalidClassException;
import java.util.Arrays;
import java.util.List;

/** Which classes an ObjectMessage may hold: those on the allow list and not on the deny list. */
public final class ClassFilter {
  private static final String ALL = "*";

  private final List<String> allowed;
  private final List<String> denied;

  private ClassFilter(List<String> allowed, List<String> denied) {
    this.allowed = allowed;
    this.denied = denied;
  }

  public static ClassFilter from(Settings settings) {
    return new ClassFilter(
        entries(settings.get(ClientSettings.DESERIALIZATION_ALLOW_LIST)),
        entries(settings.get(ClientSettings.DESERIALIZATION_DENY_LIST)));
  }

  /** Takes "a.b.*" to mean "a.b", so that a deny list written that way is not silently empty. */
  private static List<String> entries(String list) {
    return Arrays.stream(list.split(","))
        .map(entry -> entry.strip().replaceFirst("\\.\\*{0,2}$", ""))
        .filter(entry -> !entry.isEmpty())
        .toList();
  }

  /** Judges a name as {@link Class#getName} gives it; an array goes by its elements. */
  void check(String className) throws InvalidClassException {
    String name = className;
    if (name.startsWith("[")) {
      if (!name.endsWith(";")) {
        return;
      }
      name = name.substring(name.indexOf('L') + 1, name.length() - 1);
    }
    if (covers(denied, name)) {
      throw refusal(name, "is on", ClientSettings.DESERIALIZATION_DENY_LIST);
    }
    if (!allowed.isEmpty() && !covers(allowed, name)) {
      throw refusal(name, "is not on", ClientSettings.DESERIALIZATION_ALLOW_LIST);
    }
  }

  private static boolean covers(List<String> entries, String name) {
    return entries.stream()
        .anyMatch(
            entry ->
                entry.equals(ALL)
                    || entry.equals(name)
                    || name.startsWith(entry + ".")
                    || name.startsWith(entry + "$"));
  }

  private static InvalidClassException refusal(String name, String verb, Setting<?> list) {
    return new InvalidClassException(
        "the class " + Printable.quote(name) + " " + verb + " this connection's " + list.name());
  }
}
