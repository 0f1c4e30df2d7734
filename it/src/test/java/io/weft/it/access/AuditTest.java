package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.core.protocol.BranchId;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("patient")
class AuditTest extends AccessFixture {
  private static final String[] USERS = {
    user("root", "admin"), user("ann", "messaging"), "role r send orders", user("eve", "r")
  };

  /** A file's lines so far, without their times, this host's addresses and all quotes. */
  private List<String> lines(String trail) throws IOException {
    return Files.readAllLines(folder.resolve("data/audit/" + trail + ".jsonl")).stream()
        .map(
            line ->
                line.replaceAll("^\\{\"time\":\"[-0-9]{10}T[:.0-9]{12}Z\",\"event\":|}$", "")
                    .replaceFirst("\"from\":\"[.0-9]+:\\d+\"", "HERE")
                    .replace(folder.toString(), "")
                    .replaceAll("\\\\?\"", ""))
        .toList();
  }

  /** The lines by which clients' operations have ended, once the node has stopped. */
  private List<String> ended(String trail) throws IOException {
    stop();
    return lines(trail).stream()
        .filter(line -> !line.contains("outcome:started") && !line.contains("via:file"))
        .toList();
  }

  private Weft.Outcome run(String user, String... arguments) {
    return new Weft()
        .with("WEFT_URL", node.url())
        .with("WEFT_USER", user)
        .with("WEFT_PASSWORD", TestUsers.password(user))
        .run(arguments);
  }

  @Test
  void purgesMovesAndDeletionsSayWhoDidThemAndToHowManyMessages() throws Exception {
    start(USERS);
    Session ann = as("ann");
    for (int i = 0; i < 6; i++) {
      send(ann, queue("payments"), "payment");
    }
    ann.createSharedDurableConsumer(topic("news"), "s").close();

    run("root", "purge", "payments", "--count", "1", "--selector", "JMSPriority = 4").success();
    run("root", "move", "payments", "held", "--create", "--count", "2").success();
    run("root", "delete", "held").success();
    run("root", "delete", "s", "--subscription").success();

    String root = ",outcome:done,user:root,HERE,via:client,";
    assertThat(ended("changes"))
        .containsExactly(
            "purge" + root + "queue:payments,selector:JMSPriority = 4,limit:1,messages:1",
            "move" + root + "queue:payments,limit:2,to:held,messages:2",
            "delete" + root + "queue:held,messages:2,deleted:true",
            "delete" + root + "subscription:s,messages:0,deleted:true");
  }

  @Test
  void aSubscriptionThatAnApplicationReplacesOrDeletesIsRecordedByItsUsersRights()
      throws Exception {
    start(USERS);
    Session ann = as("ann");
    ann.createSharedDurableConsumer(topic("news"), "s").close();
    ann.createSharedDurableConsumer(topic("news"), "s").close();
    ann.createSharedDurableConsumer(topic("other"), "s").close();
    as("root").unsubscribe("s");

    assertThat(ended("changes"))
        .containsExactly("delete,outcome:done,user:root,HERE,via:client,subscription:s");
    assertThat(ended("clients"))
        .containsExactly(
            "login,outcome:done,user:ann,HERE,via:client,method:password",
            "replace,outcome:done,user:ann,HERE,via:client,subscription:s",
            "login,outcome:done,user:root,HERE,via:client,method:password");
  }

  @Test
  void aBackupIsRecordedAndSoIsAPurgeByAnySpellingAndByAManagerOfOneQueue() throws Exception {
    start(user("root", "admin"), "role r manage payments", user("eve", "r"));
    send(as("root"), queue("payments"), "x".repeat(3 << 20));

    run("root", "backup", "" + folder.resolve("backup")).success();
    run("eve", "purge", "queue://payments").success();

    assertThat(ended("changes"))
        .singleElement()
        .asString()
        .matches("backup,outcome:done,user:root,HERE,via:client,bytes:31\\d{5}");
    assertThat(ended("changes-scoped"))
        .containsExactly("purge,outcome:done,user:eve,HERE,via:client,queue:payments,messages:1");
  }

  private XAResource prepare(Xid xid) throws Exception {
    XASession ann = xa("ann");
    XAResource resource = ann.getXAResource();
    resource.start(xid, XAResource.TMNOFLAGS);
    send(ann, queue("out"), "in doubt");
    resource.end(xid, XAResource.TMSUCCESS);
    resource.prepare(xid);
    return resource;
  }

  @Test
  void aTransactionThatIsSettledForAnotherIsRecordedAndAnOrdinaryCommitIsNot() throws Exception {
    start(USERS);
    prepare(new BranchId(7, "aa", "01")).commit(new BranchId(7, "aa", "01"), false);
    prepare(new BranchId(7, "bb", "01"));
    prepare(new BranchId(7, "cc", "01"));

    run("root", "xa", "commit", "7:bb:01").success();
    run("root", "xa", "forget", "7:bb:01").success();
    xa("root").getXAResource().rollback(new BranchId(7, "cc", "01"));

    String root = ",outcome:done,user:root,HERE,via:client,xid:7:";
    assertThat(ended("changes"))
        .containsExactly(
            "xa-commit" + root + "bb:01",
            "xa-forget" + root + "bb:01",
            "xa-rollback" + root + "cc:01");
    assertThat(ended("clients")).allMatch(line -> line.startsWith("login"));
  }

  @Test
  void refusedLoginsAndRightsAreRecordedAndChangeNothing() throws Exception {
    start(USERS);

    assertRefused(() -> send(as("eve"), queue("payments"), "no"), "no right");
    run("ann", "purge", "payments").failure(1);
    assertRefused(() -> connect("mallory\n{}", ""), "wrong");

    assertThat(ended("changes")).isEmpty();
    assertThat(ended("refusals"))
        .containsExactly(
            "access,outcome:refused,user:eve,HERE,via:client,reason:Refused: the user eve has no right to send on the queue payments",
            "purge,outcome:refused,user:ann,HERE,via:client,queue:payments,reason:Refused: the user ann has no right to manage on the queue payments",
            "login,outcome:refused,user:mallory\\n{},HERE,via:client,reason:there is no such user");
  }

  private int scrape(String user) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(node.statusPage() + "metrics").toURL().openConnection();
    byte[] login = (user + ":" + TestUsers.password(user)).getBytes(StandardCharsets.UTF_8);
    http.setRequestProperty("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    try {
      return http.getResponseCode();
    } finally {
      http.disconnect();
    }
  }

  @Test
  void httpLoginsAreRecordedOnceAMinuteAndEachRefusalIs() throws Exception {
    String users = TestUsers.write(folder, USERS);
    node = TestNode.start("tcp", "data=" + folder.resolve("data"), users, "httpPort=0");

    assertThat(List.of(scrape("root"), scrape("root"), scrape("ann"), scrape("nobody")))
        .containsExactly(200, 200, 403, 401);

    assertThat(ended("clients"))
        .containsExactly(
            "login,outcome:done,user:root,HERE,via:http,method:password",
            "login,outcome:done,user:ann,HERE,via:http,method:password");
    assertThat(ended("refusals"))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("access,outcome:refused,user:ann,HERE,via:http"),
            line -> assertThat(line).startsWith("login,outcome:refused,user:nobody,HERE,via:http"));
  }

  @Test
  void changesOfUsersAndPoliciesAreSpelledOutWithoutAnyHash() throws Exception {
    Path policies = Files.writeString(folder.resolve("policies"), "[a]\nmaxMessages = 1\n");
    String users = TestUsers.write(folder, USERS);
    node = TestNode.start("tcp", "data=" + folder.resolve("data"), users, "policies=" + policies);

    TestUsers.write(
        folder,
        "user root admin certificate",
        "role r send more",
        user("eve", "r"),
        user("cy", "r"));
    Files.writeString(policies, "# a comment\n[a]\nmaxMessages = 2\n");

    String ofUsers = "users,outcome:done,user:null,from:/users,via:file,change:";
    String ofPolicies = "policies,outcome:done,user:null,from:/policies,via:file,change:";
    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(lines("changes"))
                    .map(line -> line.replaceFirst(",sha256:\\p{XDigit}{64}$", ""))
                    .containsExactlyInAnyOrder(
                        ofUsers + "file loaded",
                        ofUsers + "file changed",
                        ofUsers + "user removed,name:ann",
                        ofUsers + "user added,name:cy",
                        ofUsers + "right granted,name:cy,right:send,pattern:more",
                        ofUsers + "right revoked,name:eve,right:send,pattern:orders",
                        ofUsers + "right granted,name:eve,right:send,pattern:more",
                        ofUsers + "password changed,name:root",
                        ofPolicies + "file loaded",
                        ofPolicies + "file changed",
                        ofPolicies + "line removed,section:[a],line:maxMessages = 1",
                        ofPolicies + "line added,section:[a],line:maxMessages = 2"));
  }
}
