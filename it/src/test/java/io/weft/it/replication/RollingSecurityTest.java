package io.weft.it.replication;

import static io.weft.it.TestCertificate.NODE;
import static io.weft.it.TestCertificate.STRANGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.settings.ConnectionUrl;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The manual's steps that change the secret and TLS, on a group that serves all the while. */
@Tag("waiting")
class RollingSecurityTest extends GroupFixture {
  private static final String OLD = "the first of the secrets";
  private static final String NEW = "the second of the secrets";

  private final AtomicInteger confirmed = new AtomicInteger();
  private final FutureTask<Void> load = new FutureTask<>(this::sendUntilStopped, null);
  private volatile boolean isStopping;
  private String url;

  private void startLoad(String... options) {
    url = group.url("abc", options).replace("weft:", "tcp:");
    own(() -> isStopping = true);
    Thread sender = new Thread(load, "sender");
    sender.setDaemon(true);
    sender.start();
  }

  private void sendUntilStopped() {
    try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
      while (!isStopping) {
        context.createProducer().send(QUEUE, Integer.toString(confirmed.get()));
        confirmed.incrementAndGet();
        // Leaves moments in which no follower lags.
        LockSupport.parkNanos(2_000_000);
      }
    }
  }

  private void awaitProgress() throws Exception {
    int before = confirmed.get();
    Cluster.eventually().until(() -> confirmed.get() > before + 1 || load.isDone());
    if (load.isDone()) {
      load.get();
    }
  }

  private void assertEverySendArrivedOnce() throws Exception {
    isStopping = true;
    load.get();
    assertThat(drain(url))
        .isEqualTo(IntStream.range(0, confirmed.get()).mapToObj(Integer::toString).toList());
  }

  /**
   * Restarts the followers and then the leader with these settings. While each is down, the other
   * two must make a majority, whichever settings they have.
   */
  private void roll(String... settings) throws Exception {
    String leader = group.awaitLevel();
    for (String name : (group.others(leader) + leader).split("", 3)) {
      group.stop(name);
      awaitProgress();
      group.start(name, settings);
      group.awaitLevel();
    }
  }

  /** Logs in at a replica's port for other replicas. */
  private void callAsReplica(String name, String options) throws IOException {
    ConnectionUrl port =
        ConnectionUrl.parse(
            "tcp://127.0.0.1:" + group.replicaPort(name) + "?user=replica&" + options);
    Dialer.dial(
            port.endpoints().get(0), port.settings(), new DialState(DialState.Purpose.REPLICATE))
        .close();
  }

  @Test
  void aGroupGetsItsFirstSecretAndThenAnother() throws Exception {
    group.form();
    startLoad();

    roll("replicaSecret=" + OLD, "replicaSecretOptionalUntil=" + Instant.now().plusSeconds(3600));
    roll("replicaSecret=" + OLD, "replicaAlternateSecret=" + NEW);
    roll("replicaSecret=" + NEW, "replicaAlternateSecret=" + OLD);
    roll("replicaSecret=" + NEW);

    assertEverySendArrivedOnce();
    callAsReplica("a", "password=" + NEW);
    assertThatThrownBy(() -> callAsReplica("a", "password=" + OLD))
        .hasMessageContaining("the password is wrong");
  }

  @Test
  void aGroupTurnsOnTlsWhileItsClientsHaveNone() throws Exception {
    String secret = "replicaSecret=" + OLD;
    String tls = String.join("&", secret, NODE.shown(), NODE.trusted(), "allowPlainClients=true");
    group.start("abc", secret);
    group.awaitLevel();
    startLoad();

    roll(tls, "allowPlainReplicas=true");
    roll(tls);

    assertEverySendArrivedOnce();
    awaitLogged("without TLS. Cannot connect", "it answers without TLS");
    callAsReplica("a", "password=" + OLD + "&" + NODE.trusted());
    assertThatThrownBy(() -> callAsReplica("a", "password=" + OLD))
        .hasMessageContaining("needs TLS");
  }

  @Test
  void replicasThatKeepRunningCallEachOtherWithARenewedCertificate() throws Exception {
    Path keys = folder.resolve("keys.pem");
    Path trust = folder.resolve("trust.pem");
    Files.writeString(keys, NODE.keyAsPem() + NODE.certificateAsPem());
    Files.writeString(trust, NODE.certificateAsPem());
    String secret = "replicaSecret=" + OLD;
    group.use(secret, "sslEnabled=true", "allowPlainClients=true", "wantClientAuth=true");
    group.start("abc", "keyStorePath=" + keys, "trustStorePath=" + trust);
    String leader = group.awaitLevel();
    startLoad();

    Files.writeString(trust, NODE.certificateAsPem() + STRANGER.certificateAsPem());
    Files.writeString(keys, STRANGER.keyAsPem() + STRANGER.certificateAsPem());
    // The leader stays up. It must call, and be called by, one that knows only the new certificate.
    String follower = group.others(leader).substring(0, 1);
    group.stop(follower);
    group.start(follower, STRANGER.shown(), STRANGER.trusted());
    group.awaitLevel();
    group.stop(leader);
    awaitProgress();

    assertEverySendArrivedOnce();
    callAsReplica(group.others(leader).substring(1), "password=" + OLD + "&" + STRANGER.trusted());
  }
}
