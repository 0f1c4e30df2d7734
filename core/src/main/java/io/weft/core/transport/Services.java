package io.weft.core.transport;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Finds the parts of Weft that live in other modules. */
public final class Services {
  private Services() {}

  /** The transport for a scheme; fails if its module is not on the class path. */
  public static Transport transport(String scheme) throws IOException {
    for (Transport each : transports()) {
      if (each.scheme().equals(scheme)) {
        return each;
      }
    }
    throw new IOException("no transport for " + Printable.quote(scheme) + " is on the class path");
  }

  /** Whether a transport is on the class path, and {@link Transport#isInstalled installed}. */
  public static boolean isInstalled(String scheme) {
    return transports().stream()
        .anyMatch(each -> each.scheme().equals(scheme) && each.isInstalled());
  }

  /** Has each transport {@link Transport#cleanUp clean up}, as far as it can. */
  public static void cleanUp(Settings settings) {
    transports().forEach(each -> Quietly.close(() -> each.cleanUp(settings)));
  }

  /** The implementation of a service; fails, naming the artifact, if there is none. */
  public static <T> T one(Class<T> service, String artifact) throws IOException {
    return all(service)
        .findFirst()
        .orElseThrow(() -> new IOException(artifact + " is not on the class path"));
  }

  private static List<Transport> transports() {
    List<Transport> found = new ArrayList<>();
    all(Transport.class).forEach(found::add);
    all(FabricTransport.class).forEach(found::add);
    return found;
  }

  // Weft's own loader, since a container's thread may carry one that cannot see it.
  private static <T> ServiceLoader<T> all(Class<T> service) {
    return ServiceLoader.load(service, Services.class.getClassLoader());
  }
}
