package io.weft.core.tls;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;

/**
 * The contexts that a framework has made, for the option {@code sslBundle}. Any thread may call.
 */
public final class NamedContexts {
  private static final Map<String, SSLContext> BY_NAME = new ConcurrentHashMap<>();

  private NamedContexts() {}

  /** Has connections that name it use this context, from their next connect or reconnect on. */
  public static void put(String name, SSLContext context) {
    BY_NAME.put(name, context);
  }

  public static void remove(String name) {
    BY_NAME.remove(name);
  }

  static SSLContext get(String name) throws IOException {
    SSLContext context = BY_NAME.get(name);
    if (context == null) {
      throw new IOException(
          "the sslBundle %s is not known. Only the factory of Weft's Spring Boot starter has bundles, while its application runs; elsewhere give trustStorePath."
              .formatted(Printable.quote(name)));
    }
    return context;
  }
}
