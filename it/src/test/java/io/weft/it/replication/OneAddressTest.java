package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.core.hello.KnownGroup;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Settings;
import io.weft.it.Cable;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("waiting")
class OneAddressTest extends GroupFixture {
  /** A call that waits for a dead host's time-out outlasts any test. */
  private static final String PATIENT = "connectTimeout=3600000";

  private String follower() {
    return group.others(group.awaitLevel()).substring(0, 1);
  }

  /** Looks like a frozen process: its kernel accepts connections, and nothing answers. */
  private int silentPort() throws IOException {
    return own(new ServerSocket(0, 500, InetAddress.getLoopbackAddress())).getLocalPort();
  }

  @Test
  void anyReplicaLeadsToTheLeaderAndTheClientOutlivesThatAddress() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String given = follower();
    String url = group.url(given);
    Session session = connect(url).createSession();
    MessageProducer producer = session.createProducer(QUEUE);
    producer.send(session.createTextMessage("by referral"));
    assertThat(group.look(leader).connections()).allMatch(each -> each.transport().equals("shm"));
    assertThat(new Weft().run("stat", "--json", "--url", url).success()).contains("\"q\"");

    new Weft().run("replica", "lead", given, "--url", url).success();
    assertThat(group.awaitLevel()).isEqualTo(given);
    producer.send(session.createTextMessage("at the URL's own"));
    group.stop(given);

    producer.send(session.createTextMessage("at one that it was told of"));
    assertThat(drain(url))
        .containsExactly("by referral", "at the URL's own", "at one that it was told of");
  }

  @Test
  void aConnectionHearsOfAReplicaThatIsAddedAndFollowsTheLeadThere() throws Exception {
    group.list("a");
    group.form();
    String url = group.url("a");
    Session session = connect(url).createSession();
    MessageProducer producer = session.createProducer(QUEUE);
    group.list("ab");
    group.start("b");
    new Weft().run("replica", "add", group.entry("b"), "--url", group.url("ab")).success();
    group.awaitLevel();
    KnownGroup known = KnownGroup.behind(ConnectionUrl.parse(url).endpoints());
    Cluster.eventually().until(() -> known.addresses().size() == 2);

    producer.send(session.createTextMessage("before"));
    new Weft().run("replica", "remove", "a", "--url", group.url("ab")).success();
    group.awaitEnd("a");

    producer.send(session.createTextMessage("after"));
    assertThat(drain(group.url("b"))).containsExactly("before", "after");
  }

  @Test
  void aSilentHostAheadInTheListIsNotWaitedFor() throws Exception {
    group.form();
    String url =
        group.url(follower(), PATIENT).replace("(", "(weft://127.0.0.1:" + silentPort() + ",");

    send(url, QUEUE, "through");

    assertThat(drain(url)).containsExactly("through");
  }

  @Test
  void behindABalancerAFollowerRelaysWithTlsAndALoginThatEndAtTheLeader() throws Exception {
    TestCertificate node = TestCertificate.NODE;
    String tls = node.shown() + "&" + node.trusted().replace("sslEnabled=true&", "");
    String[] login = {"user=root", "password=" + TestUsers.password("root"), tls};
    group.use(
        TestUsers.write(
            folder, "role all send,consume,create,manage #", TestUsers.user("root", "all")),
        "replicaSecret=0123456789abcdef",
        "advertise=127.0.0.1:" + silentPort(),
        tls);
    group.start("abc");
    String leader = group.awaitLevel(login);
    String others = group.others(leader);
    Cable balancer = own(new Cable(group.address(others.substring(0, 1)).getPort()));
    String url = balancer.url(login).replace("tcp:", "weft:") + "&" + PATIENT;
    byte[] large = new byte[5 << 20];
    new Random(1).nextBytes(large);

    try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
      context.createProducer().send(QUEUE, large);
      assertThat(group.look(leader, login).connections())
          .anyMatch(
              each ->
                  each.transport().equals("tcp") && each.encrypted() && each.user().equals("root"));

      Cluster.eventually()
          .untilAsserted(
              () ->
                  assertThat(group.data(others.substring(0, 1)).resolve("audit/clients.jsonl"))
                      .content()
                      .contains("\"event\":\"relay\""));

      group.stop(leader);
      balancer.pointAt(group.address(others.replace(group.awaitLevel(login), "")).getPort());
      context.createProducer().send(QUEUE, "after the failover");

      JMSConsumer consumer = context.createConsumer(QUEUE);
      assertThat(consumer.receiveBody(byte[].class, TestNode.PATIENCE_MILLIS)).isEqualTo(large);
      assertThat(consumer.receiveBody(String.class, TestNode.PATIENCE_MILLIS))
          .isEqualTo("after the failover");
    }
  }

  @Test
  void aLeaderThatHangsUpOrIsSlowForAMomentIsNotRelayedTo() throws Exception {
    ServerSocket gateway = own(new ServerSocket(0, 500, InetAddress.getLoopbackAddress()));
    gateway.setSoTimeout((int) TestNode.PATIENCE_MILLIS);
    group.use("advertise=127.0.0.1:" + gateway.getLocalPort());
    group.form();
    String url = group.url(follower());
    CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> send(url, QUEUE, "in the end"));

    gateway.accept().close();
    own(gateway.accept());
    gateway.accept().close();
    gateway.close();

    assertThat(sent).succeedsWithin(Duration.ofMillis(TestNode.PATIENCE_MILLIS));
    assertThat(drain(group.url("abc"))).containsExactly("in the end");
  }

  @Test
  void statisticsAreTheLeadersEvenIfOnlyAFollowerAnswers() throws Exception {
    group.use("advertise=127.0.0.1:" + silentPort());
    group.form();
    send(group.url(group.awaitLevel()), QUEUE, "waiting");

    assertThat(new Weft().run("stat", "--json", "--url", group.url(follower())).success())
        .contains("\"q\"");
  }

  @Test
  void aBalancerThatAllAdvertiseMayAlwaysLandOnAFollower() throws Exception {
    Cable balancer = own(new Cable(group.address("a").getPort()));
    group.use("advertise=" + ConnectionUrl.parse(balancer.url()).endpoints().get(0).hostAndPort());
    group.form();
    balancer.pointAt(group.address(follower()).getPort());

    send(balancer.url(), QUEUE, "relayed");

    assertThat(drain(group.url("abc"))).containsExactly("relayed");
  }

  @Test
  void aClientGoesToTheAddressThatTheLeaderAdvertises() throws Exception {
    Map<String, Cable> gateways = new HashMap<>();
    for (String name : List.of("a", "b", "c")) {
      gateways.put(name, own(new Cable(group.address(name).getPort())));
      group.start(
          name,
          "advertise="
              + ConnectionUrl.parse(gateways.get(name).url()).endpoints().get(0).hostAndPort());
    }
    String leader = group.awaitLevel();
    Connection connection =
        connect(group.url(follower(), "reconnectAttempts=0").replace("weft:", "tcp:"));
    CompletableFuture<JMSException> lost = new CompletableFuture<>();
    connection.setExceptionListener(lost::complete);

    gateways.get(leader).close();

    assertThat(lost).succeedsWithin(Duration.ofMillis(TestNode.PATIENCE_MILLIS));
  }

  /** Runs in a JVM of its own, whose hosts file gives the name several addresses. */
  public static final class Application {
    private Application() {}

    public static void main(String[] arguments) {
      send(arguments[0], QUEUE, "by name");
    }
  }

  @Test
  void aNameWorksThoughItsFirstAddressIsSilentItsSecondRefusesAndItsThirdIsAFollowers()
      throws Exception {
    group.form();
    int port = group.address(follower()).getPort();
    own(new ServerSocket(port, 1, InetAddress.getByName("127.0.0.3")));
    Path hosts =
        Files.writeString(
            folder.resolve("hosts"), "127.0.0.3 mq.test\n127.0.0.2 mq.test\n127.0.0.1 mq.test\n");
    List<String> flags = List.of("-Djdk.net.hosts.file=" + hosts);

    try (WeftProcess run =
        WeftProcess.java(
            flags,
            WeftProcess.TEST_CLASS_PATH,
            Application.class,
            "tcp://mq.test:" + port + "?" + PATIENT)) {
      run.success();
    }

    assertThat(drain(group.url("abc"))).containsExactly("by name");
  }

  @Test
  void anotherNodeAtTheLeadersAddressGetsNoMessage() throws Exception {
    Node stranger = own(Node.start(Settings.DEFAULTS, new InetSocketAddress("127.0.0.1", 0)));
    String address = "127.0.0.1:" + stranger.address().getPort();
    group.use("advertise=" + address);
    group.form();

    send(group.url(follower()), QUEUE, "for the group");

    assertThat(drain("tcp://" + address)).isEmpty();
    assertThat(drain(group.url("abc"))).containsExactly("for the group");
  }

  @Test
  void theLeadMovesOnlyToAReplicaThatIsThereAndLevel() throws Exception {
    group.form();
    String absent = follower();
    String url = group.url("abc");
    group.stop(absent);
    awaitLogged("No answer from the replica " + absent);

    assertThat(new Weft().run("replica", "lead", absent, "--url", url).failure(1))
        .contains("The replica " + absent);
    assertThat(new Weft().run("replica", "lead", "z", "--url", url).failure(1))
        .contains("no replica \"z\"");
    String leader = group.awaitLevel();
    assertThat(new Weft().run("replica", "lead", leader, "--url", url).success())
        .contains("The leader is " + leader);
  }
}
