package io.weft.node.destination;

import io.weft.core.message.PropertyNames;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A queue's name, and the options that may follow it, as in {@code prices?last-value=true}.
 *
 * @param lastValueKey the property that makes it a last-value queue, or empty
 */
record QueueName(String name, String lastValueKey) {
  private static final Pattern OPTIONS =
      Pattern.compile(
          "([^?]+)\\?((?:last-value|last-value-key)=[^&]+(?:&(?:last-value|last-value-key)=[^&]+)?)");

  /** Anything but these options is part of the name. */
  static QueueName parse(String text) {
    Matcher matcher = OPTIONS.matcher(text);
    if (!matcher.matches()) {
      return new QueueName(text, "");
    }
    String key = "";
    for (String option : matcher.group(2).split("&", -1)) {
      if (option.startsWith("last-value-key=")) {
        key = option.substring(option.indexOf('=') + 1);
      } else if (key.isEmpty() && option.equalsIgnoreCase("last-value=true")) {
        key = PropertyNames.LAST_VALUE;
      }
    }
    return new QueueName(matcher.group(1), key);
  }
}
