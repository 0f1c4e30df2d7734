package io.weft.it.monitor;

import static io.weft.core.protocol.NodeSnapshot.Replica.Role.FOLLOWER;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.JOINING;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.LEADER;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusPageTest extends Watched {
  private static final String MARKUP =
      "<img src=http://127.0.0.1:1/x onerror=alert(1)></td><b>&amp;";

  @TempDir private static Path profile;
  private static Browser browser;

  @BeforeAll
  static void startBrowser() throws Exception {
    browser = new Browser(profile);
  }

  @AfterAll
  static void stopBrowser() {
    Quietly.close(browser);
  }

  @BeforeEach
  void forgetTheLastPage() throws Exception {
    browser.setWidth(1280);
    browser.open("about:blank");
    browser.requests();
    browser.console();
  }

  @Test
  void thePageMarksAFrozenSubscriberKeepsNamesAsTextAndSaysWhenTheNodeIsGone() throws Exception {
    TestNode node = start("httpPort=0", users());
    JMSContext quick = connect(node, as("app"));
    quick.setClientID("quick");
    quick.createConsumer(topic("prices")).setMessageListener(message -> {});
    JMSContext frozen = connect(node, as("app"));
    frozen.setClientID("frozen" + MARKUP);
    frozen.createConsumer(topic("prices"));
    send(frozen, topic("prices"), 7, 1);
    send(frozen, queue(MARKUP + "\u202e"), 1, 1);

    browser.open(
        node.statusPage()
            .replace("//", "//root:" + TestUsers.password("root").replace(" ", "%20") + "@"));

    eventually(
        () -> {
          assertThat(browser.texts("#subscribers tr.bad"))
              .singleElement()
              .asString()
              .startsWith("Behind frozen" + MARKUP + " prices tcp");
          assertThat(browser.texts("#alerts p"))
              .singleElement()
              .asString()
              .contains("frozen" + MARKUP, "7 messages behind");
          assertThat(
                  browser.evaluate("document.querySelector('#lag-chart .bad')?.getAttribute('d')"))
              .contains("L");
        });
    assertThat(browser.texts("#subscribers tr")).anyMatch(row -> row.startsWith("OK quick"));
    assertThat(shown()).containsExactly("subscribers", "destinations", "connections");
    assertThat(browser.texts("#destinations td")).contains(MARKUP + "\\u202e");
    assertThat(browser.texts("#connections tr"))
        .anyMatch(row -> row.matches("tcp quick app 127.0.0.1:\\d+ \\d+"));
    assertThat(browser.evaluate("document.querySelectorAll('main img, td b').length"))
        .isEqualTo("0");
    eventually(
        () -> {
          send(frozen, queue("orders"), 10, 1);
          assertThat(browser.texts("#rate-legend li").get(0)).matches("In [1-9].*");
        });
    String host = node.statusPage().substring("http://".length());
    assertThat(browser.requests())
        .isNotEmpty()
        .allMatch(url -> url.replaceFirst("//root:[^/]*@", "//").startsWith("http://" + host));
    assertThat(browser.console()).doesNotContain("SEVERE");

    browser.setWidth(360);
    assertThat(browser.evaluate("document.documentElement.scrollWidth <= 360")).isEqualTo("true");

    node.close();
    eventually(
        () ->
            assertThat(browser.texts("#silence"))
                .singleElement()
                .asString()
                .contains("does not answer"));
  }

  @Test
  void onAReplicaThePageMarksTroubleAndFollowsEachChangeOfRole() throws Exception {
    StagedReplica replica = keep(new StagedReplica());
    replica.show(
        new Replica("a", "a:1", LEADER, true, 0, 0),
        new Replica("b", "b:1", FOLLOWER, false, 1001, 100),
        new Replica(MARKUP, "c:1", FOLLOWER, false, 7, 2500),
        new Replica("d", "d:1", JOINING, false, 9000, 0),
        new Replica("e", "e:1", FOLLOWER, false, 1000, 2000));

    browser.open(replica.page());

    awaitAlerts(
        "Replica b is 1,001 changes behind.",
        "Replica " + MARKUP + " has been silent for 2.5 s and is 7 changes behind.");
    assertThat(browser.texts("#replicas tr:has(td)"))
        .map(String::strip)
        .containsExactly(
            "OK a (this one) leader a:1 – 0",
            "Behind b follower b:1 0.1 s 1,001",
            "Silent " + MARKUP + " follower c:1 2.5 s 7",
            "Joining d joining d:1 0.0 s 9,000",
            "OK e follower e:1 2.0 s 1,000");
    assertThat(browser.texts("#replicas tr.bad")).hasSize(2);
    assertThat(shown()).containsExactly("replicas", "subscribers", "destinations", "connections");
    browser.setWidth(360);
    assertThat(browser.evaluate("document.documentElement.scrollWidth <= 360")).isEqualTo("true");

    Replica self = new Replica("a", "a:1", FOLLOWER, true, 0, 0);
    replica.show(self, new Replica(MARKUP, "c:1", FOLLOWER, false, 0, 0));
    awaitAlerts("This replica knows of no leader. Clients wait until a majority elects one.");
    assertThat(shown()).containsExactly("replicas");

    replica.leave();
    eventually(() -> assertThat(browser.texts("#state")).containsExactly("No answer"));
    replica.show(self, new Replica(MARKUP, "c:1", LEADER, false, 0, 0));
    awaitAlerts();
    assertThat(browser.texts("#state, #elsewhere"))
        .containsExactly("Live", "Destinations and clients are on the leader, " + MARKUP + ".");
    assertThat(shown()).containsExactly("replicas", "elsewhere");
    assertThat(browser.console()).doesNotContain("Uncaught");
  }

  @Test
  void thePageShowsEachPartitionsLeaderAndWhereADestinationLives() throws Exception {
    StagedReplica replica = keep(new StagedReplica());
    Replica self = new Replica("a", "a:1", FOLLOWER, true, 0, 0);
    Replica leader = new Replica("b", "b:1", LEADER, false, 0, 0);
    replica.show(self, leader);
    replica.showPartitions(
        new Partition(0, true, List.of(self, leader), List.of()),
        new Partition(1, false, List.of(), List.of()));

    browser.open(replica.page());

    awaitAlerts("Partition 1 does not answer. Its destinations are not shown.");
    assertThat(browser.texts("#partitions tr:has(td)"))
        .containsExactly("OK 0 b a – – –", "No answer 1 – – – – –");
    assertThat(shown()).contains("replicas", "partitions", "destinations");

    Path policies = Files.writeString(folder.resolve("policies"), "[orders]\npartition = 2\n");
    TestNode node = start("httpPort=0", "partitions=3", "policies=" + policies);
    send(connect(node), queue("orders"), 1, 1);
    browser.open(node.statusPage());

    eventually(
        () ->
            assertThat(browser.texts("#destinations tr"))
                .anyMatch(row -> row.startsWith("No consumer orders queue 2 0 ")));
    browser.setWidth(360);
    assertThat(browser.evaluate("document.documentElement.scrollWidth <= 360")).isEqualTo("true");
    assertThat(browser.console()).doesNotContain("Uncaught");
  }

  private static void awaitAlerts(String... alerts) {
    eventually(() -> assertThat(browser.texts("#alerts p")).containsExactly(alerts));
  }

  private static String[] shown() throws Exception {
    return browser
        .evaluate(
            "[...document.querySelectorAll('section, #elsewhere')]"
                + ".filter(each => each.offsetHeight).map(each => each.id)")
        .split(",", -1);
  }
}
