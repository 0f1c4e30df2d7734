package io.weft.it.servers;

import java.io.IOException;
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

@Tag("payara")
@ExtendWith({PayaraTest.Setup.class, ArquillianExtension.class})
public class PayaraTest extends Scenarios {
  static final class Setup implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
      Path before =
          Files.writeString(
              Stage.RUN.resolve("preboot"),
              "set configs.config.server-config.network-config.network-listeners"
                  + ".network-listener.http-listener.address=127.0.0.1\n");
      Path after =
          Files.write(
              Stage.RUN.resolve("postboot"),
              List.of("deploy " + Stage.ADAPTER, "deploy " + Stage.EXAMPLE));
      Stage.set("jvm", Stage.JVM_OPTIONS);
      Stage.set(
          "options",
          "--nohazelcast --disablephonehome --port %d --prebootcommandfile %s --postbootcommandfile %s"
              .formatted(Stage.HTTP_PORT, before, after));
    }
  }

  @Deployment(testable = false)
  public static WebArchive application() {
    return Stage.application();
  }
}
