package io.weft.jms.jndi;

import io.weft.jms.error.JmsApi;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes a read-only context from a {@code jndi.properties} that was written for Weft, Artemis,
 * ActiveMQ Classic or Qpid JMS. Any thread may call.
 *
 * <pre>
 * java.naming.factory.initial = io.weft.jms.jndi.WeftInitialContextFactory
 * connectionFactory.ConnectionFactory = weft://localhost:7650
 * queue.orders = orders
 * </pre>
 */
public final class WeftInitialContextFactory implements InitialContextFactory {
  /** For JNDI. */
  public WeftInitialContextFactory() {}

  /** Checks every entry, and connects to nothing. */
  @Override
  @SuppressWarnings("JdkObsolete")
  public Context getInitialContext(@Nullable Hashtable<?, ?> environment) throws NamingException {
    checkApi();
    Hashtable<Object, Object> copy = new Hashtable<>(environment == null ? Map.of() : environment);
    return new ReadOnlyContext(copy, Bindings.of(new JndiEnvironment(copy)), "");
  }

  /** Without this, the first look-up would fail with no more than the name of a missing class. */
  static void checkApi() throws NamingException {
    if (!JmsApi.OWN.isOnClassPath()) {
      throw new ConfigurationException(
          "The class path lacks the messaging API that Weft was built for. "
              + JmsApi.advice("weft-jms"));
    }
    JmsApi.warnIfOtherIsOnClassPath();
  }
}
