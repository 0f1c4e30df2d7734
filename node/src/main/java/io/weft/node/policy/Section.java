package io.weft.node.policy;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.settings.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some settings, for the destinations that a pattern matches. It is changed only while it is being
 * read.
 */
final class Section {
  final String pattern;
  final Map<Setting<?>, String> values = new LinkedHashMap<>();
  final List<Forward> forwards = new ArrayList<>();

  /** Null if it is for both queues and topics. */
  final Address.@Nullable Kind kind;

  private final Wildcard wildcard;

  Section(Address.@Nullable Kind kind, String pattern) {
    this.kind = kind;
    this.pattern = pattern;
    wildcard = new Wildcard(pattern);
  }

  Section with(Setting<?> setting, String value) {
    values.put(setting, value);
    return this;
  }

  boolean covers(Address address) {
    return (kind == null || kind.isTopic() == address.isTopic()) && wildcard.covers(address.name());
  }

  /** The destination that the section declares, or null. */
  @Nullable Address declared() {
    boolean declares =
        values.containsKey(PolicySettings.TOPIC)
            || Boolean.parseBoolean(values.get(PolicySettings.DECLARED));
    return declares && kind != null ? new Address(kind, pattern) : null;
  }
}
