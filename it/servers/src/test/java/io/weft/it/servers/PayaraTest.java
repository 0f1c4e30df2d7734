package io.weft.it.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

@Tag("payara")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith({PayaraTest.Setup.class, ArquillianExtension.class})
public class PayaraTest extends Scenarios {
  private static final String JVM_OPTIONS =
      Stage.JVM_OPTIONS
          + " -Dcrash.factory=jms/weft -Dcrash.manager=java:appserver/TransactionManager";

  /** Those of every start. The root folder keeps the configuration and the transactions' log. */
  private static final String OPTIONS =
      "--nohazelcast --disablephonehome --port %d --rootdir %s --prebootcommandfile %s"
          .formatted(Stage.HTTP_PORT, Stage.RUN.resolve("root"), Stage.RUN.resolve("preboot"));

  static final class Setup implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
      Files.createDirectories(Stage.RUN.resolve("root"));
      Files.write(
          Stage.RUN.resolve("preboot"),
          List.of(
              "set configs.config.server-config.network-config.network-listeners"
                  + ".network-listener.http-listener.address=127.0.0.1",
              "set configs.config.server-config.transaction-service.automatic-recovery=true"));
      Path after =
          Files.write(
              Stage.RUN.resolve("postboot"),
              List.of(
                  "deploy " + Stage.ADAPTER,
                  "create-connector-connection-pool --raname weft-ra"
                      + " --connectiondefinition jakarta.jms.ConnectionFactory weft",
                  "create-connector-resource --poolname weft jms/weft",
                  "deploy " + Stage.EXAMPLE));
      Stage.set("jvm", JVM_OPTIONS);
      Stage.set("options", OPTIONS + " --postbootcommandfile " + after);
    }
  }

  @Deployment(testable = false)
  public static WebArchive application() {
    return Stage.application();
  }

  /**
   * Last, since Arquillian starts Payara Micro only by deploying, and knows nothing of this run.
   */
  @Test
  @Order(Integer.MAX_VALUE)
  void aTransactionThatACrashLeftInDoubtIsRecovered() throws Exception {
    crashInDoubt();

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JVM_OPTIONS.split(" ")));
    command.addAll(List.of("-jar", Stage.FILES.resolve("payara-micro.jar").toString()));
    command.addAll(List.of(OPTIONS.split(" ")));
    Process server =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Stage.RUN.resolve("restart.log").toFile())
            .start();
    try {
      assertRecovered();
    } finally {
      server.destroyForcibly().waitFor();
    }
  }
}
