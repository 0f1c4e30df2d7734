package io.weft.jms;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** The values that a policy bean has been given for the options under one prefix. */
final class OptionGroup {
  private final Map<String, String> values = new LinkedHashMap<>();
  private final String prefix;
  private final BiConsumer<String, String> onSet;

  /** {@code onSet} is given each option's whole name and its value, and may refuse them. */
  OptionGroup(String prefix, BiConsumer<String, String> onSet) {
    this.prefix = prefix;
    this.onSet = onSet;
  }

  void set(String name, Object value) {
    onSet.accept(prefix + name, value.toString());
    values.put(prefix + name, value.toString());
  }

  Map<String, String> values() {
    return values;
  }
}
