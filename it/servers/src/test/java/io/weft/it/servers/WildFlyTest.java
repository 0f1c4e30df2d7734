package io.weft.it.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.servers.ear.Checkout;
import io.weft.it.servers.ear.Invoice;
import io.weft.it.servers.ear.InvoiceBean;
import io.weft.it.servers.wildfly.Overrun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.ContainerController;
import org.jboss.arquillian.container.test.api.Deployer;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.as.controller.client.ModelControllerClient;
import org.jboss.as.controller.client.helpers.Operations;
import org.jboss.dmr.ModelNode;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.Asset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.ResourceAdapterArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

@Tag("wildfly")
@ExtendWith({WildFlyTest.Setup.class, ArquillianExtension.class})
public class WildFlyTest extends Scenarios {
  private static final String SERVER = "wildfly";
  private static final List<String> DEPLOYMENTS = List.of("adapter", "example", "application");
  private static final int MANAGEMENT_PORT = Stage.freePort();

  private static boolean started;
  private static boolean deployed;

  @ArquillianResource private ContainerController servers;
  @ArquillianResource private Deployer deployer;

  /** The stock configuration, with free ports and with recovery every few seconds. */
  static final class Setup implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
      Path stock = Path.of(System.getProperty("weft.test.wildfly"), "standalone/configuration");
      Path own = Files.createDirectories(Stage.RUN.resolve("configuration"));
      Files.createDirectories(Stage.RUN.resolve("deployments"));
      try (Stream<Path> files = Files.list(stock)) {
        for (Path file : files.toList()) {
          Files.copy(file, own.resolve(file.getFileName()));
        }
      }
      Path configuration = own.resolve("standalone-full.xml");
      Files.writeString(
          configuration,
          Pattern.compile("port=\"\\d+\"")
              .matcher(Files.readString(configuration))
              .replaceAll(fixed -> "port=\"" + Stage.freePort() + "\""));
      Stage.set("management", MANAGEMENT_PORT);
      Stage.set(
          "jvm",
          String.join(
              " -D",
              Stage.JVM_OPTIONS,
              "crash.factory=java:/jms/WeftConnectionFactory",
              "crash.manager=java:/TransactionManager",
              "jboss.server.base.dir=" + Stage.RUN,
              "jboss.http.port=" + Stage.HTTP_PORT,
              "jboss.https.port=" + Stage.freePort(),
              "jboss.management.http.port=" + MANAGEMENT_PORT,
              "RecoveryEnvironmentBean.periodicRecoveryPeriod=3",
              "RecoveryEnvironmentBean.recoveryBackoffPeriod=1"));
    }
  }

  @Deployment(name = "adapter", managed = false, testable = false)
  public static ResourceAdapterArchive adapter() {
    return ShrinkWrap.createFromZipFile(ResourceAdapterArchive.class, Stage.ADAPTER.toFile());
  }

  @Deployment(name = "example", managed = false, testable = false)
  public static WebArchive example() {
    return Stage.example();
  }

  @Deployment(name = "application", managed = false, testable = false)
  public static WebArchive application() {
    return Stage.application().addPackage(Overrun.class.getPackage());
  }

  @Deployment(name = "ear", managed = false, testable = false)
  public static EnterpriseArchive ear() {
    Asset binding = Stage.example().get("/WEB-INF/jboss-ejb3.xml").getAsset();
    return ShrinkWrap.create(EnterpriseArchive.class, "shop.ear")
        .addAsLibrary(ShrinkWrap.create(JavaArchive.class, "model.jar").addClass(Invoice.class))
        .addAsModule(
            ShrinkWrap.create(JavaArchive.class, "beans.jar")
                .addClass(InvoiceBean.class)
                .addAsManifestResource(binding, "jboss-ejb3.xml"))
        .addAsModule(ShrinkWrap.create(WebArchive.class, "checkout.war").addClass(Checkout.class))
        .addAsManifestResource("ear-deployment-structure.xml", "jboss-deployment-structure.xml");
  }

  @Override
  void startServer() {
    if (!started) {
      started = true;
      servers.start(SERVER);
      DEPLOYMENTS.forEach(deployer::deploy);
      deployed = true;
    }
    assertThat(deployed).as("the first deployment worked").isTrue();
  }

  private static List<String> weftsThreads() throws IOException {
    ModelNode dump =
        Operations.createOperation(
            "dump-all-threads",
            Operations.createAddress("core-service", "platform-mbean", "type", "threading"));
    dump.get("locked-monitors").set(false);
    dump.get("locked-synchronizers").set(false);
    try (ModelControllerClient client =
        ModelControllerClient.Factory.create("127.0.0.1", MANAGEMENT_PORT)) {
      return Operations.readResult(client.execute(dump)).asList().stream()
          .filter(thread -> Pattern.compile("io\\.weft|jnr\\.").matcher(thread.toString()).find())
          .map(thread -> thread.get("thread-name").asString())
          .toList();
    }
  }

  @Test
  void undeployingLeavesNoThreadAndDeployingAgainWorksWithTheNativeLibrary() throws Exception {
    assertSells("old");
    String rdma = ask("rdma");
    assertThat(rdma).as("only rdma-core may be missing").matches("loaded|libibverbs.*");
    assertThat(weftsThreads()).isNotEmpty();

    List.of("application", "example", "adapter").forEach(deployer::undeploy);
    try {
      await().atMost(PATIENCE).untilAsserted(() -> assertThat(weftsThreads()).isEmpty());
    } finally {
      DEPLOYMENTS.forEach(deployer::deploy);
    }

    assertSells("new");
    assertThat(ask("rdma")).isEqualTo(rdma);
  }

  @Test
  void aTransactionThatTimesOutDeliversNoneOfItsSends() throws Exception {
    assertThat(ask("overrun")).isEqualTo("refused");
    assertEmpty("overrun");
  }

  @Test
  void aTransactionThatACrashLeftInDoubtIsRecovered() throws Exception {
    try {
      crashInDoubt();
    } finally {
      servers.stop(SERVER);
      servers.start(SERVER);
    }
    assertRecovered();
  }

  @Test
  void anEarsModulesShareAQueueAndAClassFromItsLibrary() throws Exception {
    deployer.deploy("ear");
    try {
      get("/checkout/buy?twill");

      assertThat(next("invoiced")).isEqualTo("twill at delivery 2");
      assertEmpty("invoiced");
    } finally {
      deployer.undeploy("ear");
    }
  }
}
