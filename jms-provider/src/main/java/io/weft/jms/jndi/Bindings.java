package io.weft.jms.jndi;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;

/** Turns the entries of Artemis, ActiveMQ Classic and Qpid JMS into named objects. */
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
   * Those that Classic takes from the top level. Any other entry there may be the application's.
   */
  private static final Pattern FOR_EVERY_FACTORY =
      Pattern.compile(
          "(?i)brokerURL|userName|password|clientID|sendTimeout|trustedPackages|trustAllPackages"
              + "|(prefetch|redelivery)Policy\\..+");

  private final NavigableMap<String, Object> bound = new TreeMap<>();
  private final Entries entries;

  private Bindings(Entries entries) {
    this.entries = entries;
  }

  static NavigableMap<String, Object> of(Entries entries) throws NamingException {
    Bindings bindings = new Bindings(entries);
    bindings.bindDestinations("queue.", Address.Kind.QUEUE);
    bindings.bindDestinations("topic.", Address.Kind.TOPIC);
    bindings.bindFactories();
    return bindings.bound;
  }

  private void bindDestinations(String prefix, Address.Kind kind) throws NamingException {
    for (Map.Entry<String, String> each : entries.under(prefix).entrySet()) {
      String what = "The entry " + Printable.quote(prefix + each.getKey());
      bind(each.getKey(), Administered.typedDestination(what, kind, each.getValue()));
    }
  }

  private void bindFactories() throws NamingException {
    if (!entries.get(Context.SECURITY_PROTOCOL).isEmpty()) {
      throw new ConfigurationException(
          Context.SECURITY_PROTOCOL
              + " asks for TLS, which Weft does not have. Remove it only if the network is trusted");
    }
    Map<String, String> urls = entries.under("connectionFactory.");
    for (String name : entries.get("connectionFactoryNames").split(",", -1)) {
      if (!name.isBlank()) {
        urls.putIfAbsent(name.strip(), "");
      }
    }
    String providerUrl = entries.get(Context.PROVIDER_URL);
    // Beside a factory for another host, a default one for this host would be a trap.
    if (!providerUrl.isEmpty() || urls.values().stream().allMatch(String::isEmpty)) {
      DEFAULT_FACTORIES.stream()
          .filter(name -> !bound.containsKey(name))
          .forEach(name -> urls.putIfAbsent(name, ""));
    }
    for (Map.Entry<String, String> each : urls.entrySet()) {
      String name = each.getKey();
      Map<String, String> properties = commonProperties();
      if (!each.getValue().isEmpty()) {
        properties.keySet().removeIf("brokerURL"::equalsIgnoreCase);
      }
      properties.putAll(entries.under("connection." + name + "."));
      properties.putAll(entries.under("property.connectionfactory." + name + "."));
      String url = each.getValue().isEmpty() ? providerUrl : each.getValue();
      bind(
          name,
          Administered.factory("The connection factory " + Printable.quote(name), url, properties));
    }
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
    return properties;
  }

  private void bind(String name, Object object) throws NamingException {
    if (bound.putIfAbsent(name, object) != null) {
      throw new ConfigurationException(
          "Two entries have the JNDI name " + Printable.quote(name) + "; rename one");
    }
  }
}
