package io.weft.spring;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Reads an application's properties as text, in any of the spellings that Boot allows. */
final class PropertyLookup {
  private static final Pattern SECURITY = Pattern.compile("ssl|tls|trust|key[-.]?store|secur");

  /**
   * Matches the variables that Kubernetes sets for a service such as weft-tls, or for a port of
   * that name.
   */
  private static final Pattern KUBERNETES =
      Pattern.compile("weft\\.(.*\\.)?(service\\.host|port(\\..*)?)");

  private final Environment environment;
  private final Binder binder;

  PropertyLookup(Environment environment) {
    this.environment = environment;
    binder = Binder.get(environment);
  }

  /** Reads a property as text. A YAML list is joined with commas. Blank counts as absent. */
  Optional<String> text(String name) {
    String text =
        binder.bind(name + "[0]", String.class).isBound()
            ? String.join(",", binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of))
            : binder.bind(name, String.class).orElseGet(() -> "");
    return Optional.of(text).filter(each -> !each.isBlank());
  }

  <T> Optional<T> value(String name, Class<T> type) {
    return Optional.ofNullable(binder.bind(name, type).orElse(null));
  }

  /**
   * The names under a prefix, without indexes. As in Boot, those of the process's environment and
   * system properties are left out, since others write there too: Kubernetes sets WEFT_PORT for a
   * service called weft.
   */
  List<ConfigurationPropertyName> namesUnder(String prefix) {
    return namesUnder(prefix, new UnboundElementsSourceFilter()::apply);
  }

  /** Refuses any name under a prefix, from any source, that is about security and is not read. */
  void refuseSecurity(String prefix, Collection<ConfigurationPropertyName> read) {

    for (ConfigurationPropertyName name : namesUnder(prefix, source -> true)) {
      if (SECURITY.matcher(name.toString()).find()
          && !KUBERNETES.matcher(name.toString()).matches()
          && read.stream().noneMatch(each -> isReadAs(name, each))) {
        throw new IllegalArgumentException(
            "Weft cannot honour "
                + name
                + ", which is about security; remove it to go on without it");
      }
    }
  }

  /**
   * Whether a name binds to a known property. An environment variable's underscore may stand for a
   * dot or for a dash, but a property's dot may not.
   */
  private boolean isReadAs(ConfigurationPropertyName name, ConfigurationPropertyName known) {
    return name.equals(known)
        || (letters(name).equals(letters(known))
            && binder.bind(known, Bindable.of(String.class)).isBound());
  }

  private static String letters(ConfigurationPropertyName name) {
    return name.toString().replaceAll("[.-]", "");
  }

  private List<ConfigurationPropertyName> namesUnder(
      String prefix, Predicate<ConfigurationPropertySource> wanted) {
    List<ConfigurationPropertyName> names = new ArrayList<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource listed && wanted.test(source)) {
        listed.stream()
            .filter(ConfigurationPropertyName.of(prefix)::isAncestorOf)
            .map(
                name ->
                    name.isNumericIndex(name.getNumberOfElements() - 1) ? name.getParent() : name)
            .forEach(names::add);
      }
    }
    return names.stream().distinct().toList();
  }
}
