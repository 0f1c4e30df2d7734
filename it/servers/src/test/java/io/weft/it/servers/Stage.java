package io.weft.it.servers;

import io.weft.it.servers.app.Doorway;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The files and ports of one server's run. Each server's tests have a JVM of their own. */
final class Stage {
  /** Where the build has put the servers, the adapter and the example. */
  static final Path FILES = Path.of(System.getProperty("weft.test.files"));

  static final Path ADAPTER = FILES.resolve("weft-ra.rar");
  static final Path EXAMPLE = FILES.resolve("weft-mdb.war");
  static final String H2 =
      org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  static final Path RUN = newFolder();

  private static final Set<Integer> GIVEN = new HashSet<>();

  static final int HTTP_PORT = freePort();
  static final String NODE = "127.0.0.1:" + freePort();

  /** A connection soon gives up, so that an outage tests the adapter's own reconnecting. */
  static final String JVM_OPTIONS =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms512m -Djava.io.tmpdir=%s -Dweft.url=weft://%s?reconnectAttempts=0"
          .formatted(RUN, NODE);

  private Stage() {}

  private static Path newFolder() {
    try {
      return Files.createTempDirectory(FILES, "run-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return GIVEN.add(socket.getLocalPort()) ? socket.getLocalPort() : freePort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives a value to a placeholder of arquillian.xml. */
  static void set(String name, Object value) {
    System.setProperty("weft.test." + name, value.toString());
  }

  static WebArchive example() {
    return ShrinkWrap.createFromZipFile(WebArchive.class, EXAMPLE.toFile());
  }

  /** The application that every server runs. */
  static WebArchive application() {
    return ShrinkWrap.create(WebArchive.class, "scenarios.war")
        .addPackage(Doorway.class.getPackage())
        .addAsLibrary(new File(H2))
        .merge(example(), path -> path.get().matches("/WEB-INF/(jboss-.*|beans).xml"))
        .addAsWebInfResource("glassfish-ejb-jar.xml");
  }
}
