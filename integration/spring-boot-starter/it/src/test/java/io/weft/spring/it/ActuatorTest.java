package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.weft.jms.WeftMetric;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;

class ActuatorTest {
  /** The status and details. The indicator's type differs between the versions of Boot. */
  private static String health(App app) throws ReflectiveOperationException {
    Object indicator = app.context().getBean("jmsHealthIndicator");
    return indicator.getClass().getInterfaces()[0].getMethod("health").invoke(indicator).toString();
  }

  @Test
  void healthFollowsTheNodeWhileTheApplicationsConnectionIsReconnecting(@TempDir Path data)
      throws Exception {
    try (RemoteNode node = new RemoteNode(data);
        App app = App.start("weft.url=failover:(" + node.url("tcp") + ")?clientID=shop")) {
      app.assertEmpty("orders");
      assertThat(app.context().containsBean("jmsHealthContributor")).as("Boot's own").isFalse();
      assertThat(health(app)).startsWith("UP").contains("transport=tcp");

      node.stop();
      assertThat(health(app)).startsWith("DOWN").contains(node.url("tcp"));

      node.start();
      assertThat(health(app)).startsWith("UP");
    }
  }

  @Test
  void aNodeThatNeverAnswersIsDownHoweverPatientTheApplicationIs() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        App app =
            App.start(
                "weft.url=tcp://127.0.0.1:" + silent.getLocalPort(),
                "weft.connect-timeout=1h",
                "weft.initial-connect-attempts=-1",
                "weft.health-timeout=100ms")) {
      assertThat(health(app)).startsWith("DOWN");
    }
  }

  @Test
  void bootsPropertyTurnsTheIndicatorOff() {
    try (App app = App.start("management.health.jms.enabled=false")) {
      assertThat(app.context().getBeanDefinitionNames())
          .noneMatch(name -> name.startsWith("jmsHealth"));
    }
  }

  @Test
  void micrometerHasEveryMetricAndThePool() throws Exception {
    try (App app = App.start("weft.pool.enabled=true", "weft.pool.max-connections=1")) {
      MeterRegistry meters = app.bean(MeterRegistry.class);
      app.jms().convertAndSend("orders", "one");
      app.jms().convertAndSend("orders", "two");
      app.jms().receive("orders");
      assertThat(health(app)).startsWith("UP");

      assertThat(meters.getMeters())
          .map(meter -> meter.getId().getDescription())
          .containsAll(Stream.of(WeftMetric.values()).map(WeftMetric::getMeaning).toList());
      assertThat(meters.get("weft.messages.sent").functionCounter().count()).isEqualTo(2);
      assertThat(meters.get("weft.messages.received").functionCounter().count()).isOne();
      assertThat(meters.get("weft.connections").gauge().value()).isOne();
      assertThat(meters.get("weft.pool.idle").gauge().value()).isOne();

      Connection only = app.bean(ConnectionFactory.class).createConnection();
      Future<?> waiting =
          CompletableFuture.runAsync(() -> app.jms().convertAndSend("orders", "three"));
      await()
          .atMost(App.PATIENCE)
          .until(() -> meters.get("weft.pool.waiting").gauge().value() == 1);
      assertThat(meters.get("weft.pool.active").gauge().value()).isOne();
      only.close();
      assertThat(waiting).succeedsWithin(App.PATIENCE);
    }
  }

  @Test
  void noPasswordIsShownOrLoggedEvenWhereValuesAre(@TempDir Path data) throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setOut(new PrintStream(log, true));
    try (RemoteNode node = new RemoteNode(data);
        App app =
            App.start(
                "weft.url=" + node.url("tcp") + "?password=s3cret",
                "weft.user=ada",
                "weft.password=s3cret",
                "spring.artemis.password=s3cret",
                "logging.level.io.weft=trace",
                "logging.level.org.springframework.jms=trace",
                "spring.jmx.enabled=true",
                "management.endpoints.jmx.exposure.include=env",
                "management.endpoint.env.show-values=always")) {
      app.assertEmpty("orders");
      node.stop();

      assertThat(app.bean(EnvironmentEndpoint.class).environment(null).getPropertySources())
          .flatMap(source -> source.getProperties().values())
          .map(property -> String.valueOf(property.getValue()))
          .contains("ada")
          .noneMatch(value -> value.contains("s3cret"));
      assertThat(health(app) + log).contains("DOWN", "Weft connection").doesNotContain("s3cret");
    } finally {
      System.setOut(console);
    }
  }
}
