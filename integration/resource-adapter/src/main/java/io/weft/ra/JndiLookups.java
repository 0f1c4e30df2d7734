package io.weft.ra;

import io.weft.jms.WeftConnectionFactory;
import io.weft.ra.connect.ConnectionTarget;
import io.weft.ra.connect.UserAndPassword;
import io.weft.ra.outbound.FactoryHandle;
import jakarta.jms.Destination;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.resource.spi.InvalidPropertyException;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Looks up what a bean's properties name. */
final class JndiLookups {
  private JndiLookups() {}

  @SuppressWarnings("BanJNDI") // The names come from whoever deploys the bean.
  private static Object lookUp(String name) throws NamingException {
    Context context = new InitialContext();
    try {
      return context.lookup(name);
    } finally {
      context.close();
    }
  }

  static Destination destination(String name) throws NamingException, InvalidPropertyException {
    Object found = lookUp(name);
    if (found instanceof Queue || found instanceof Topic) {
      return (Destination) found;
    }
    throw wrong(name, found, "a queue or a topic");
  }

  static ConnectionTarget factory(String name) throws NamingException, InvalidPropertyException {
    Object found = lookUp(name);
    if (found instanceof FactoryHandle handle) {
      return ((WeftManagedConnectionFactory) handle.managed()).target();
    }
    if (found instanceof WeftConnectionFactory factory) {
      return new ConnectionTarget(factory, UserAndPassword.NONE);
    }
    throw wrong(name, found, "one of Weft's connection factories");
  }

  private static InvalidPropertyException wrong(
      String name, @Nullable Object found, String wanted) {
    return new InvalidPropertyException(
        name
            + " must be "
            + wanted
            + ", not "
            + (found == null ? "null" : "a " + found.getClass().getName()));
  }
}
