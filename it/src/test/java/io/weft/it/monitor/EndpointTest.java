package io.weft.it.monitor;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.Settings;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.node.Node;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Test;

class EndpointTest extends Watched {
  private static final String ON = "httpPort=0";
  private static final SocketFactory PLAIN = SocketFactory.getDefault();

  @Test
  void itIsOffUnlessAskedForAndThenOnLoopbackUntilTheNodeStops() throws Exception {
    assertThat(start().statusPage()).isNull();
    TestNode node = start(ON);
    String page = node.statusPage();
    assertThat(page).startsWith("http://127.0.0.1:");
    assertThat(Http.get(page, "/health"))
        .extracting(Http::status, Http::body)
        .containsExactly(200, "ok\n");

    node.close();

    assertThatThrownBy(() -> Http.get(page, "/health")).isInstanceOf(ConnectException.class);
  }

  @Test
  void theMetricsAreInPrometheusFormatWithNamesEscaped() throws Exception {
    TestNode node = start(ON, "partitions=1");
    JMSContext context = connect(node, "clientID=screen");
    context.createConsumer(topic("prices"));
    send(context, topic("prices"), 2, 1);
    send(context, queue("a\"} 1\nevil\\ \u001b é"), 3, 1);

    Http answer = Http.get(node.statusPage(), "/metrics");

    assertThat(answer.head()).contains("content-type: text/plain; version=0.0.4");
    assertThat(answer.body().lines())
        .contains(
            "# TYPE weft_destination_messages_in_total counter",
            "weft_destination_depth{kind=\"queue\",name=\"a\\\"} 1\\nevil\\\\ \\\\u001b é\"} 3",
            "weft_subscriber_lag_messages{subscriber=\"1\",topic=\"prices\",connection=\"1\",client_id=\"screen\",transport=\"tcp\"} 2",
            "weft_connections 1",
            "weft_omitted_destinations 0")
        .allMatch(line -> line.matches("# (HELP|TYPE) .*|weft_[a-z_]+(\\{.*})? [-0-9.E]+"));
  }

  @Test
  void aNodeIsUnhealthyWhileItsMemoryIsFull() throws Exception {
    TestNode node = start(ON, "memoryLimit=64k");
    JMSContext context = connect(node);
    send(context, queue("orders"), 1, 70_000);

    assertThat(Http.get(node.statusPage(), "/health"))
        .extracting(Http::status, Http::body)
        .containsExactly(503, "unavailable\n");

    context.createConsumer(queue("orders")).receive();
    eventually(() -> assertThat(Http.get(node.statusPage(), "/health").status()).isEqualTo(200));
  }

  @Test
  void aNodeIsUnhealthyWhileItsDiskIsFull() throws Exception {
    TestNode node = start(ON, "data=" + folder, "diskLimit=1m");
    JMSContext context = connect(node, "diskFullTimeout=1");
    assertThat(Http.get(node.statusPage(), "/health").status()).isEqualTo(200);

    assertThatThrownBy(() -> send(context, queue("orders"), 1000, 20_000))
        .hasMessageContaining("diskLimit");
    eventually(
        () ->
            assertThat(Http.get(node.statusPage(), "/metrics").body())
                .containsPattern("weft_destination_full.*orders.* 1"));
    // That queue has only had its share, so it takes others to fill the disk.
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 100; i++) {
                send(context, queue("other" + i), 1, 20_000);
              }
            })
        .hasMessageContaining("diskLimit");

    eventually(() -> assertThat(Http.get(node.statusPage(), "/health").status()).isEqualTo(503));
  }

  @Test
  void onLoopbackARequestForAnotherHostIsRefused() throws Exception {
    String page = start(ON).statusPage();

    for (String host : List.of("localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:9000")) {
      assertThat(Http.get(page, "/metrics", "Host: " + host).status()).as(host).isEqualTo(200);
    }
    for (String host :
        List.of("evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80")) {
      assertThat(Http.get(page, "/metrics", "Host: " + host).status()).as(host).isEqualTo(403);
    }
  }

  @Test
  void onlyGetAndHeadOfItsOwnPathsAreAnswered() throws Exception {
    String page = start(ON).statusPage();

    assertThat(Http.ask(PLAIN, page, "HEAD /"))
        .extracting(Http::status, Http::body)
        .containsExactly(200, "");
    assertThat(Http.get(page, "/").head())
        .contains("content-security-policy: default-src 'none';")
        .doesNotContain("unsafe");
    for (String method : List.of("POST", "PUT", "DELETE", "OPTIONS", "TRACE")) {
      assertThat(Http.ask(PLAIN, page, method + " /metrics").head())
          .contains(" 405 ", "allow: get, head");
    }
    for (String path : List.of("/Site.class", "/../Node.class", "/health/x")) {
      assertThat(Http.get(page, path).status()).isEqualTo(404);
    }
  }

  @Test
  void withUsersAllButHealthNeedsALoginAndTheRightToManage() throws Exception {
    TestNode node = start(ON, users());
    String page = node.statusPage();
    JMSContext app = connect(node, as("app"));
    send(app, queue("orders.new"), 1, 1);
    send(app, queue("salaries"), 1, 1);

    assertThat(Http.get(page, "/health").status()).isEqualTo(200);
    for (String path : List.of("/", "/status.js", "/metrics", "/status.json")) {
      assertThat(Http.get(page, path).head()).contains(" 401 ", "www-authenticate: basic");
      assertThat(Http.get(page, path, Http.login("app")).status()).isEqualTo(403);
    }
    for (String path : List.of("/metrics", "/status.json")) {
      assertThat(Http.get(page, path, Http.login("root")).body())
          .contains("orders.new", "salaries", "accepting", "\"app\"");
      assertThat(Http.get(page, path, Http.login("clerk")).body())
          .contains("orders.new")
          .doesNotContain("salaries", "accepting", "\"app\"");
    }
    assertThat(Http.get(page, "/", Http.login("root", "")).status()).isEqualTo(401);
  }

  @Test
  void beyondLoopbackItNeedsConsentOrElseUsersAndTls() throws Exception {
    Settings open =
        Settings.DEFAULTS
            .with(MonitorSettings.HTTP_PORT, "0")
            .with(MonitorSettings.HTTP_BIND, "0.0.0.0");
    String users = users();

    assertThatThrownBy(() -> keep(Node.start(open, new InetSocketAddress("127.0.0.1", 0))))
        .hasMessageContaining("allowAnonymous");
    assertThatThrownBy(() -> start(ON, "httpBind=0.0.0.0", users))
        .hasMessageContaining("in the clear");
    assertThat(
            Http.get(start(ON, "httpBind=0.0.0.0").statusPage(), "/", "Host: node.example")
                .status())
        .isEqualTo(200);
  }

  @Test
  void withTheNodesKeyItSpeaksOnlyHttpsAndSoMayHaveUsersBeyondLoopback() throws Exception {
    TestNode node = keep(TestNode.start("ssl", ON, "httpBind=0.0.0.0", users()));
    String page = node.statusPage();
    connect(node, as("app")).start();
    SocketFactory secure =
        TestCertificate.STRANGER.context(TestCertificate.NODE).getSocketFactory();
    Socket plain = keep(Http.open(PLAIN, page));
    Http.write(plain, "GET /health HTTP/1.0\r\n\r\n");

    assertThat(page).startsWith("https://");
    assertThat(Http.ask(secure, page, "GET /metrics", Http.login("root")).body())
        .containsPattern("weft_connection_tls.*user=\"app\".* 1\n");
    assertThat(Http.ask(secure, page, "GET /metrics").status()).isEqualTo(401);
    assertThat(Http.firstByte(plain)).isNotEqualTo((int) 'H');
  }

  @Test
  void aNodeThatNeedsClientCertificatesNeedsThemHereToo() throws Exception {
    String page =
        keep(TestNode.start("ssl", ON, "needClientAuth=true", TestCertificate.NODE.trusted()))
            .statusPage();
    SocketFactory known = TestCertificate.NODE.context(TestCertificate.NODE).getSocketFactory();
    SocketFactory stranger =
        TestCertificate.STRANGER.context(TestCertificate.NODE).getSocketFactory();

    assertThat(Http.ask(known, page, "GET /health").status()).isEqualTo(200);
    assertThatThrownBy(() -> Http.ask(stranger, page, "GET /health"))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aPortThatIsTakenIsNamed() throws Exception {
    int port = URI.create(start(ON).statusPage()).getPort();

    assertThatThrownBy(() -> start("httpPort=" + port))
        .hasMessageContaining("Cannot serve HTTP on \"127.0.0.1\" port " + port);
  }

  @Test
  void slowAndSilentClientsKeepNobodyOut() throws Exception {
    String page = start(ON, "httpTimeout=600000").statusPage();
    for (int i = 0; i < 200; i++) {
      keep(Http.open(PLAIN, page));
      Http.write(keep(Http.open(PLAIN, page)), "GET /metrics HTTP/1.1\r\nHo");
    }

    // One that arrives in the midst of the crowd may be taken for part of it.
    await()
        .ignoreExceptions()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(Http.get(page, "/metrics").status()).isEqualTo(200));
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(each -> each.getName().equals("weft-http"))
        .hasSizeLessThan(50);
  }

  @Test
  void aRequestThatIsNotFinishedInTimeIsClosed() throws Exception {
    Socket slow = keep(Http.open(PLAIN, start(ON, "httpTimeout=100").statusPage()));

    Http.write(slow, "GET /metrics HTTP/1.1\r\nHo");

    assertThat(Http.firstByte(slow)).isEqualTo(-1);
  }

  @Test
  void anEmbeddedNodeServesItsUsersWhileItsFactoryIsOpen() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String page = "http://127.0.0.1:" + port;
    TestNode node = keep(TestNode.start("vm", "httpPort=" + port, users()));
    try (JMSContext context = node.factory().createContext()) {
      send(context, queue("orders"), 1, 1);
    }

    assertThat(Http.get(page, "/metrics").status()).isEqualTo(401);
    assertThat(Http.get(page, "/metrics", Http.login("root")).body())
        .contains("name=\"orders\"} 1");
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(each -> each.getName().matches("(?i).*http.*"))
        .isNotEmpty()
        .allMatch(Thread::isDaemon);
    node.close();
    assertThatThrownBy(() -> Http.get(page, "/health")).isInstanceOf(ConnectException.class);
  }
}
