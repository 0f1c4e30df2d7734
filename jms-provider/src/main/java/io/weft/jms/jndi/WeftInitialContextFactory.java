package io.weft.jms.jndi;

import java.util.Hashtable;
import java.util.Map;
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
    Hashtable<Object, Object> copy = new Hashtable<>(environment == null ? Map.of() : environment);
    return new ReadOnlyContext(copy, Bindings.of(new JndiEnvironment(copy)), "");
  }
}
