package io.weft.jms.jndi;

import io.weft.core.message.Address;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.TlsSettings;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;

/**
 * Turns JNDI environment entries, in the syntax of Artemis, ActiveMQ Classic or Qpid JMS, into
 * named objects.
 */
final class Bindings {
  private static final List<String> DEFAULT_FACTORIES =
      List.of(
          "ConnectionFactory",
          "QueueConnectionFactory",
          "TopicConnectionFactory",
          "XAConnectionFactory",
          "XAQueueConnectionFactory",
          "XATopicConnectionFactory");

  /**
   * Matches the top-level entries that are options for every factory. Any other top-level entry may
   * be the application's.
   */
  private static final Pattern FOR_EVERY_FACTORY =
      Pattern.compile(
          ClientSettings.ALL.stream()
              .map(Setting::name)
              .collect(
                  Collectors.joining(
                      "|",
                      "(?i)(jms\\.)?(",
                      "|brokerURL|userName|trustedPackages|trustAllPackages|(trust|key)Store\\w*"
                          + "|alwaysSyncSend|messagePrioritySupported|consumerExpiryCheckEnabled"
                          + "|(prefetch|redelivery|deserialization|blobTransfer)Policy\\..+)")));

  private final NavigableMap<String, Object> bound = new TreeMap<>();
  private final JndiEnvironment entries;

  private Bindings(JndiEnvironment entries) {
    this.entries = entries;
  }

  static NavigableMap<String, Object> of(JndiEnvironment entries) throws NamingException {
    Bindings bindings = new Bindings(entries);
    bindings.bindDestinations("queue.", Address.Kind.QUEUE);
    bindings.bindDestinations("topic.", Address.Kind.TOPIC);
    bindings.bindFactories();
    return bindings.bound;
  }

  private void bindDestinations(String prefix, Address.Kind kind) throws NamingException {
    for (Map.Entry<String, String> each : entries.under(prefix).entrySet()) {
      String what = "The entry " + Printable.quote(prefix + each.getKey());
      bind(each.getKey(), AdministeredObjects.destination(what, kind, each.getValue()));
    }
  }

  private void bindFactories() throws NamingException {

    Map<String, String> urls = entries.under("connectionFactory.");
    for (String name : Printable.items(entries.get("connectionFactoryNames"))) {
      urls.putIfAbsent(name, "");
    }
    String providerUrl = entries.get(Context.PROVIDER_URL);
    // If a factory has its own URL, add no default factories for localhost: an application that
    // looked one up would reach the wrong node.
    boolean hasOwnUrl = urls.values().stream().anyMatch(url -> !url.isEmpty());
    for (String name : urls.keySet()) {
      hasOwnUrl |=
          propertiesOf(name, urls.keySet()).keySet().stream().anyMatch(AdministeredObjects::isUrl);
    }
    if (!providerUrl.isEmpty() || !hasOwnUrl) {
      DEFAULT_FACTORIES.stream()
          .filter(name -> !bound.containsKey(name))
          .forEach(name -> urls.putIfAbsent(name, ""));
    }
    Map<String, String> common = commonProperties();
    for (Map.Entry<String, String> each : urls.entrySet()) {
      String name = each.getKey();
      Map<String, String> properties = new LinkedHashMap<>(common);
      if (!each.getValue().isEmpty()) {
        properties.keySet().removeIf(AdministeredObjects::isUrl);
      }

      properties.putAll(propertiesOf(name, urls.keySet()));
      String url = each.getValue().isEmpty() ? providerUrl : each.getValue();
      bind(
          name,
          AdministeredObjects.factory(
              "The connection factory " + Printable.quote(name), url, properties));
    }
  }

  /**
   * Returns one factory's properties. Factory names may contain dots, so an entry belongs to the
   * longest name that is a prefix of its key.
   */
  private Map<String, String> propertiesOf(String name, Set<String> names) throws NamingException {
    Map<String, String> all = entries.under("connection.");
    all.putAll(entries.under("property.connectionfactory."));
    Map<String, String> own = new LinkedHashMap<>();
    all.forEach(
        (key, value) ->
            names.stream()
                .filter(each -> key.startsWith(each + "."))
                .max(Comparator.comparingInt(String::length))
                .filter(name::equals)
                .ifPresent(owner -> own.put(key.substring(owner.length() + 1), value)));
    return own;
  }

  private Map<String, String> commonProperties() throws NamingException {
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put("user", entries.get(Context.SECURITY_PRINCIPAL));
    properties.put("password", entries.get(Context.SECURITY_CREDENTIALS));
    properties.values().removeIf(String::isEmpty);
    for (String key : entries.keys()) {
      if (FOR_EVERY_FACTORY.matcher(key).matches()) {
        properties.put(key, entries.get(key));
      }
    }
    properties.putAll(entries.under("default.connectionfactory."));
    String protocol = entries.get(Context.SECURITY_PROTOCOL);
    if (protocol.matches("(?i)ssl|tls")) {
      properties.keySet().removeIf(TlsSettings.SSL_ENABLED.name()::equalsIgnoreCase);
      properties.put(TlsSettings.SSL_ENABLED.name(), "true");
    } else if (!protocol.matches("(?i)(none|plain)?")) {
      throw new ConfigurationException(
          Context.SECURITY_PROTOCOL + " must be ssl, for TLS, or none");
    }
    return properties;
  }

  private void bind(String name, Object object) throws NamingException {
    if (bound.putIfAbsent(name, object) != null) {
      throw new ConfigurationException(
          "Two entries have the JNDI name " + Printable.quote(name) + "; rename one");
    }
  }
}
