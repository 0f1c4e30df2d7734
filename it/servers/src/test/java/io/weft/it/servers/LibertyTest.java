package io.weft.it.servers;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Liberty's local connector listens on every interface, so give it only loopback. */
@Tag("liberty")
@ExtendWith({LibertyTest.Setup.class, ArquillianExtension.class})
public class LibertyTest extends Scenarios {
  static final class Setup implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
      Path server = Files.createDirectories(Stage.RUN.resolve("servers/defaultServer"));
      try (InputStream in = LibertyTest.class.getResourceAsStream("/liberty-server.xml")) {
        Files.copy(in, server.resolve("server.xml"));
      }
      Files.write(
          server.resolve("bootstrap.properties"),
          List.of("files=" + Stage.FILES, "http=" + Stage.HTTP_PORT, "h2=" + Stage.H2));
      Stage.set("run", Stage.RUN);
      Stage.set("http", Stage.HTTP_PORT);
      Stage.set("jvm", Stage.JVM_OPTIONS);
    }
  }

  @Deployment(testable = false)
  public static WebArchive application() {
    return Stage.application();
  }
}
