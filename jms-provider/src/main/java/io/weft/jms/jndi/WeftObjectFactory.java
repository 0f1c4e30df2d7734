package io.weft.jms.jndi;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import java.util.Collections;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes a connection factory, a queue or a topic from a JNDI reference, such as Tomcat makes of a
 * {@code <Resource>}. The suffix of the reference's class name says which. Any thread may call.
 */
public final class WeftObjectFactory implements ObjectFactory {
  /** Attributes that a container adds for its own use. */
  private static final Set<String> CONTAINERS_OWN =
      Set.of("factory", "auth", "scope", "singleton", "description", "closeMethod", "forceString");

  private static final List<String> NAME_KEYS =
      List.of("physicalName", "address", "destinationName");

  /** For JNDI. */
  public WeftObjectFactory() {}

  @Override
  public @Nullable Object getObjectInstance(
      @Nullable Object stored,
      @Nullable Name name,
      @Nullable Context context,
      @Nullable Hashtable<?, ?> environment)
      throws NamingException {
    if (!(stored instanceof Reference reference)) {
      return null;
    }
    WeftInitialContextFactory.checkApi();
    Map<String, String> attributes = new LinkedHashMap<>();
    for (RefAddr each : Collections.list(reference.getAll())) {
      if (each.getContent() != null && !CONTAINERS_OWN.contains(each.getType())) {
        attributes.put(each.getType(), each.getContent().toString());
      }
    }
    String what = "The resource " + (name == null ? "" : Printable.quote(name.toString()));
    String type = reference.getClassName().strip();
    if (type.endsWith("ConnectionFactory")) {
      return AdministeredObjects.factory(what.strip(), "", attributes);
    }
    String physical =
        NAME_KEYS.stream().map(attributes::get).filter(Objects::nonNull).findFirst().orElse("");
    if (physical.isEmpty()) {
      throw new ConfigurationException(what.strip() + " needs the attribute physicalName");
    }
    return AdministeredObjects.destination(what.strip(), kindOf(type), physical);
  }

  private static Address.Kind kindOf(String type) throws NamingException {
    if (type.endsWith("Queue")) {
      return type.endsWith("TemporaryQueue") ? Address.Kind.TEMPORARY_QUEUE : Address.Kind.QUEUE;
    }
    if (type.endsWith("Topic")) {
      return type.endsWith("TemporaryTopic") ? Address.Kind.TEMPORARY_TOPIC : Address.Kind.TOPIC;
    }
    throw new ConfigurationException(
        "A resource's type must be jakarta.jms.ConnectionFactory, Queue or Topic, not "
            + Printable.quote(type));
  }
}
