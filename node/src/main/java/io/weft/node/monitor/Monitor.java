package io.weft.node.monitor;

import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Users;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's JMX bean and HTTP endpoint. Only the classes behind them name the JDK's optional
 * modules, so a JVM without those still runs a node.
 */
public final class Monitor implements AutoCloseable {
  /** The most rows of each list that JMX and Prometheus get. */
  static final int MOST_ROWS = 20_000;

  private static final Logger LOG = System.getLogger("io.weft.node");

  private final @Nullable WebServer web;
  private final @Nullable Thread registrar;
  private volatile @Nullable AutoCloseable registration;

  /**
   * Starts what the settings ask for. The exception's message is for users.
   *
   * @param name tells the node from the others in this JVM
   */
  public Monitor(String name, Settings settings, Users users, SnapshotSource snapshots)
      throws IOException {
    web = MonitorSettings.wantsHttp(settings) ? serve(name, settings, users, snapshots) : null;
    // A JVM takes a tenth of a second to start its MBean server, which no client need wait for.
    registrar =
        settings.get(MonitorSettings.JMX)
            ? daemon("weft-jmx", () -> register(name, snapshots))
            : null;
    if (registrar != null) {
      registrar.start();
    }
  }

  static Thread daemon(String name, Runnable work) {
    Thread made = new Thread(work, name);
    made.setDaemon(true);
    return made;
  }

  private static WebServer serve(
      String name, Settings settings, Users users, SnapshotSource snapshots) throws IOException {
    try {
      WebServer web = new WebServer(name, settings, users, snapshots);
      LOG.log(Level.INFO, "The status page is at " + web.url());
      return web;
    } catch (NoClassDefFoundError e) {
      throw new IOException("httpPort needs the module jdk.httpserver. Add it to this JVM.", e);
    }
  }

  private void register(String name, SnapshotSource snapshots) {
    try {
      registration = NodeBean.register(name, snapshots);
    } catch (NoClassDefFoundError e) {
      LOG.log(Level.DEBUG, "There is no JMX bean, since this JVM lacks the module java.management");
    } catch (IOException | SecurityException e) {
      LOG.log(Level.WARNING, "There is no JMX bean: " + Printable.reason(e));
    }
  }

  /** The URL of the status page, if there is one. */
  public Optional<String> url() {
    return Optional.ofNullable(web).map(WebServer::url);
  }

  @Override
  public void close() {
    Quietly.close(web);
    if (registrar != null) {
      Quietly.join(registrar, Long.MAX_VALUE);
    }
    Quietly.close(registration);
  }
}
