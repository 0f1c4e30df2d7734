package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.cli.Weft;
import io.weft.it.TestCertificate;
import io.weft.it.TestUsers;
import io.weft.replication.Replica;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("waiting")
class GuardTest extends GroupFixture {
  private static final String SECRET = "replicaSecret=0123456789abcdef";
  private static final String[] OPERATOR = {"user=root", "password=" + TestUsers.password("root")};

  private String users() throws IOException {
    return TestUsers.write(
        folder,
        "role all send,consume,create,manage #",
        "role some send,consume,create,manage q",
        TestUsers.user("root", "all"),
        TestUsers.user("ann", "some"));
  }

  @Test
  void replicasWithUsersASecretAndTlsServeOnlyThoseWhoMay() throws Exception {
    TestCertificate node = TestCertificate.NODE;
    String tls = node.shown() + "&" + node.trusted().replace("sslEnabled=true&", "");
    group.use(users(), SECRET, tls, "needClientAuth=true");
    group.start("abc");
    String[] login = {OPERATOR[0], OPERATOR[1], tls};
    String ann = group.url("abc", "user=ann", "password=" + TestUsers.password("ann"), tls);
    send(ann, QUEUE, "secret");

    group.stop(group.awaitLevel(login));

    assertThat(drain(ann)).containsExactly("secret");
    assertThat(new Weft().run("stat", "--url", ann).success()).contains("leader", "follower");
    assertThat(new Weft().run("replica", "remove", "a", "--url", ann).failure(1))
        .contains("needs the right manage over #");
    assertThatThrownBy(() -> connect(group.url("abc", "user=ann", "password=wrong", tls)))
        .isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aFollowerWhoseUsersAreBehindDoesNotKeepAClientFromTheLeader() throws Exception {
    group.use(users(), SECRET);
    group.start("abc");
    String leader = group.awaitLevel(OPERATOR);
    String follower = group.others(leader).substring(0, 1);
    Path other = Files.createDirectory(folder.resolve("other"));
    group.stop(follower);
    group.start(follower, TestUsers.write(other, "role all manage #", TestUsers.user("bo", "all")));
    String url = group.url(follower + group.others(follower), OPERATOR) + "&randomize=false";

    send(url.replace("weft:", "tcp:"), QUEUE, "let in");

    assertThat(drain(url)).containsExactly("let in");
  }

  @Test
  void aNodeWithUsersDoesNotOpenAPortThatGetsRoundThem() throws Exception {
    assertThatThrownBy(() -> group.start("a", users())).hasMessageContaining("bypass the login");
  }

  /** Only checks the settings, and so listens nowhere. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          replicas=a=192.0.2.1:1&allowAnonymous=true                          | even with allowAnonymous
          replicas=a=192.0.2.1:1&replicaSecretOptionalUntil=SOON              | the same replicaSecret
          replicaSecretOptionalUntil=SOON                                     | needs a replicaSecret
          replicaAlternateSecret=0123456789abcdef                             | needs a replicaSecret
          SECRET&replicaAlternateSecret=short                                 | too short
          SECRET&replicaSecretOptionalUntil=2999-01-01T00:00Z                 | more than a day ahead
          SECRET&replicaSecretOptionalUntil=2030-01-31T18:00                  | a time with its zone
          SECRET&replicaSecretOptionalUntil=SOON&users=users                  | bypass the login
          SECRET&sslEnabled=true&needClientAuth=true&allowPlainReplicas=true  | get round needClientAuth
          """)
  void settingsThatWouldLetAnyonePoseAsAReplicaAreRefused(String options, String cause) {
    String given =
        options.replace("SECRET", SECRET).replace("SOON", "" + Instant.now().plusSeconds(3600));

    assertThatThrownBy(
            () ->
                Replica.check(
                    group.settings("a", "name=a", "replicas=" + group.entry("a"), given),
                    group.address("a")))
        .hasMessageContaining(cause);
  }

  @Test
  void aReplicaWithoutTheSecretIsCutOffWhenItsTimeIsOver() throws Exception {
    group.list("ab");
    group.form();
    group.stop("a");
    group.start("a", SECRET, "replicaSecretOptionalUntil=" + Instant.now().plusSeconds(3));

    awaitLogged("No answer from the replica b", "cannot prove that it knows it");
    awaitLogged("No answer from the replica a", "a password are needed");
  }

  @ParameterizedTest
  @CsvSource({
    "replicaSecret=another one of sixteen, the password is wrong",
    "replicaSecret=, cannot prove that it knows it"
  })
  void aReplicaWithoutTheSecretIsNeitherHeardNorTrusted(String secret, String reason)
      throws Exception {
    group.list("ab");
    group.start("a", SECRET);
    group.start("b", secret);

    awaitLogged("No answer from the replica b", reason, "the same replicaSecret");
    awaitLogged("No answer from the replica a", "the same replicaSecret");
    assertThat(group.data("a").resolve("replica")).doesNotExist();
  }

  @Test
  void aReplicaThatIsNotTrustedOrHasNoTlsIsNotSpokenTo() throws Exception {
    String trusted = TestCertificate.NODE.trusted();
    group.use(SECRET);
    group.start("a", TestCertificate.NODE.shown(), trusted);
    group.start("b", TestCertificate.STRANGER.shown(), trusted);
    group.start("c");

    awaitLogged("No answer from the replica b", "certificate is refused");
    awaitLogged("No answer from the replica a", "needs TLS");
  }

  @Test
  void aClientsCertificateInTheReplicasNameDoesNotOpenTheirPort() throws Exception {
    TestCertificate client = TestCertificate.REPLICA;
    group.start("a", SECRET, TestCertificate.NODE.shown(), client.trusted(), "needClientAuth=true");

    String options =
        client.shown() + "&" + TestCertificate.NODE.trusted().replace("sslEnabled=true&", "");
    assertThatThrownBy(() -> connect("tcp://127.0.0.1:" + group.replicaPort("a") + "?" + options))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("a password are needed");
  }

  @Test
  void aClientThatCallsAtTheReplicasPortDoesNoHarm() throws Exception {
    group.list("a");
    group.form();

    assertThatThrownBy(
            () -> connect("tcp://127.0.0.1:" + group.replicaPort("a") + "?connectTimeout=5000"))
        .isInstanceOf(JMSException.class);

    send(group.url("a"), QUEUE, "served");
    assertThat(drain(group.url("a"))).containsExactly("served");
  }
}
