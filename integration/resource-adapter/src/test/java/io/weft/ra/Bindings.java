package io.weft.ra;

import java.util.Hashtable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;

/** A server's JNDI, which jndi.properties names. */
public final class Bindings implements InitialContextFactory {
  static final Map<String, Object> BOUND = new ConcurrentHashMap<>();

  @Override
  public Context getInitialContext(Hashtable<?, ?> environment) {
    return Server.fake(
        Context.class,
        (proxy, method, arguments) -> {
          if (!method.getName().equals("lookup")) {
            return null;
          }
          if (BOUND.get(arguments[0]) instanceof NamingException failure) {
            throw failure;
          }
          return Optional.ofNullable(BOUND.get(arguments[0]))
              .orElseThrow(() -> new NameNotFoundException((String) arguments[0]));
        });
  }
}
