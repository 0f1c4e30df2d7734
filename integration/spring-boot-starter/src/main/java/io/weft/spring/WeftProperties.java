package io.weft.spring;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.settings.Spelling;
import io.weft.core.settings.TlsSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.Environment;

/**
 * An application's settings. A {@code weft.*} property comes first, then an option of the URL, then
 * the former provider's property. This class is not a bean, so the actuator cannot print its
 * password.
 */
final class WeftProperties {
  private final PropertyLookup lookup;
  private final FormerProperties former;

  WeftProperties(Environment environment) {
    lookup = new PropertyLookup(environment);
    former = new FormerProperties(lookup);
  }

  /** Refuses a {@code weft.*} property that does not exist, and reports the former provider's. */
  void checkNames() {
    List<String> known = PropertyKey.ALL.stream().map(PropertyKey::name).toList();
    for (ConfigurationPropertyName name : lookup.namesUnder("weft")) {
      if (known.stream().map(ConfigurationPropertyName::of).noneMatch(name::equals)) {
        throw new IllegalArgumentException(
            "The property "
                + name
                + " is unknown; "
                + Spelling.nearest(name.toString(), known)
                    .map(near -> "did you mean " + near + "?")
                    .orElse("the properties are " + String.join(", ", known)));
      }
    }
    lookup.refuseSecurity("weft", known.stream().map(ConfigurationPropertyName::of).toList());
    former.reportUnused();
  }

  <T> Optional<T> get(PropertyKey key, Class<T> type) {
    return lookup
        .text(key.name())
        .or(() -> former.get(key))
        .or(() -> Optional.of(key.defaultText()).filter(text -> !text.isEmpty()))
        .map(text -> convert(key, text, type));
  }

  /** Whether any property is one that only an embedded node can honour. */
  boolean asksToEmbed() {
    return former.asksToEmbed()
        || PropertyKey.ALL.stream()
            .anyMatch(key -> key.isForNode() && lookup.text(key.name()).isPresent());
  }

  /** The options that override those of a URL, by name, each one checked. */
  Map<String, String> options(Settings ofUrl, boolean embedded) {
    Map<String, String> options = new LinkedHashMap<>();
    for (PropertyKey key : PropertyKey.ALL) {
      Setting<?> setting = key.setting();
      if (setting == null) {
        continue;
      }
      Optional<String> own = lookup.text(key.name());
      if (embedded || !key.isForNode()) {
        own.or(() -> ofUrl.isGiven(setting) ? Optional.empty() : former.get(key))
            .ifPresent(text -> options.put(setting.name(), checked(key, setting, text)));
      } else if (own.isPresent()) {
        throw new IllegalArgumentException(
            key.name()
                + " is for an embedded node, but the URL names a node elsewhere; set it on that node");
      }
    }
    if (options.containsKey(TlsSettings.SSL_BUNDLE.name())
        && !ofUrl.isGiven(TlsSettings.SSL_ENABLED)) {
      options.putIfAbsent(TlsSettings.SSL_ENABLED.name(), "true");
    }
    return options;
  }

  private static String checked(PropertyKey key, Setting<?> setting, String text) {
    String option =
        key.type() == Duration.class
            ? Long.toString(convert(key, text, Duration.class).toMillis())
            : text;
    try {
      setting.parse(option);
      return option;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key.name() + " is wrong: " + e.getMessage(), e);
    }
  }

  private static <T> T convert(PropertyKey key, String text, Class<T> type) {
    try {
      return Objects.requireNonNull(
          ApplicationConversionService.getSharedInstance()
              .convert(type == String.class ? text : text.strip(), type));
    } catch (ConversionException e) {
      String expected =
          type == Duration.class
              ? "a time such as 500ms or 30s"
              : type == Boolean.class ? "true or false" : "a whole number";
      throw new IllegalArgumentException(
          key.name() + " must be " + expected + ", not " + Printable.quote(text), e);
    }
  }
}
