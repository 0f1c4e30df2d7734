package io.weft.jms.jndi;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.destination.WeftDestination;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.naming.ConfigurationException;
import javax.naming.NamingException;

/**
 * Makes the connection factories and destinations that JNDI returns. {@code what} starts each
 * error, and says where the fault is.
 */
final class AdministeredObjects {
  private static final Set<String> URL_KEYS = Set.of("url", "brokerurl", "remoteuri");

  /** A property that is ignored, since every factory is an XA factory. */
  private static final String XA = "xa";

  private AdministeredObjects() {}

  static boolean isUrl(String property) {
    return URL_KEYS.contains(property.toLowerCase(Locale.ROOT));
  }

  /**
   * Makes a connection factory. A URL among the properties wins over {@code url}; without either,
   * the default node is meant.
   */
  static WeftConnectionFactory factory(String what, String url, Map<String, String> properties)
      throws NamingException {
    String chosen = url;
    Map<String, String> options = new LinkedHashMap<>();
    for (Map.Entry<String, String> each : properties.entrySet()) {
      if (isUrl(each.getKey())) {
        chosen = each.getValue().isBlank() ? chosen : each.getValue();
      } else if (!each.getKey().equalsIgnoreCase(XA)) {
        options.put(each.getKey(), each.getValue());
      }
    }
    try {
      WeftConnectionFactory factory =
          chosen.isEmpty() ? new WeftConnectionFactory() : new WeftConnectionFactory(chosen);
      factory.setOptions(options);
      return factory;
    } catch (IllegalArgumentException e) {
      throw refusal(what, e);
    }
  }

  static Destination destination(String what, Address.Kind kind, String name)
      throws NamingException {
    try {
      return WeftDestination.of(WeftDestination.checkedAddress(kind, name), null);
    } catch (InvalidDestinationException e) {
      throw refusal(what, e);
    }
  }

  static NamingException refusal(String what, Exception cause) {
    NamingException refusal =
        new ConfigurationException(what + " cannot be used. " + Printable.reason(cause));
    refusal.setRootCause(cause);
    return refusal;
  }
}
