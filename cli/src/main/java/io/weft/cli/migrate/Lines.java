package io.weft.cli.migrate;

import io.weft.core.settings.ConfigValue;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;

/** Writes the values and lines that the node's configuration and the policies file share. */
final class Lines {
  private Lines() {}

  /**
   * A line that reads back as this value.
   *
   * @throws IllegalArgumentException with what is wrong, and nothing of a password
   */
  static String assignment(Setting<?> setting, String value) {
    setting.parse(value);
    Setting.require(value.lines().count() <= 1, setting.name() + " cannot have a line break");
    boolean hasBothQuotes = value.contains("\"") && value.contains("'");
    String written =
        hasBothQuotes || value.matches("[\\w.{}-]+") ? value : ConfigValue.written(value);
    Setting.require(
        ConfigValue.read(Printable.trim(written)).equals(value),
        setting.name() + " cannot have both kinds of quotes");
    return setting.name() + " = " + written;
  }

  static String size(long bytes) {
    return Printable.size(bytes).replaceFirst(" (bytes)?", "");
  }

  /** A time in milliseconds, rounded up to seconds, in the largest unit that divides it. */
  static String duration(long millis) {
    long seconds = (millis + 999) / 1000;
    if (seconds % 3600 == 0) {
      return seconds % 86_400 == 0 ? seconds / 86_400 + "d" : seconds / 3600 + "h";
    }
    return seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
  }

  /** A dead-letter or expiry queue's name. One that a policy would take for "drop" is changed. */
  static String letterQueue(String name, Element from) {
    if (!name.equalsIgnoreCase("none")) {
      return name;
    }
    from.note(
        "In a policy the name none drops the messages, so they go to %s.queue instead. Read that queue."
            .formatted(name));
    return name + ".queue";
  }

  /** Puts a selector on one line. */
  static String selector(String text) {
    return text.replaceAll("\\s*\\R\\s*", " ");
  }

  /** The note for a value that Weft's parsers refuse. */
  static String refusal(Exception e) {
    String reason = Printable.reason(e).replaceFirst("^\"\", line \\d+: ", "");
    return "Weft refuses this, so it is left out: " + reason + ".";
  }
}
