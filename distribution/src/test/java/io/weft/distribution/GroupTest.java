package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The operator's guide, followed on loopback: three replicas with users and TLS. */
class GroupTest {
  private final List<ReplicaProcess> replicas = new ArrayList<>();

  @TempDir Path folder;
  private Installation installation;

  @BeforeEach
  void startThreeReplicas() throws Exception {
    Promtool.require(folder);
    installation = Installation.get();
    for (String host : Installation.HOSTS) {
      String name = "abc".substring(replicas.size(), replicas.size() + 1);
      replicas.add(new ReplicaProcess(installation, folder, name, host));
    }
    String list = replicas.stream().map(ReplicaProcess::entry).collect(Collectors.joining(","));
    for (ReplicaProcess replica : replicas) {
      replica.start(list);
    }
    for (ReplicaProcess replica : replicas) {
      replica.awaitReady();
    }
  }

  @AfterEach
  void killThem() throws InterruptedException {
    for (ReplicaProcess replica : replicas) {
      replica.kill();
    }
  }

  private Scrape scrape() throws IOException, InterruptedException {
    Scrape all = Scrape.NOTHING;
    for (ReplicaProcess replica : replicas) {
      all = all.plus(replica.name, replica.metrics());
    }
    return all;
  }

  private Scrape scrapeUntil(Predicate<Scrape> state) {
    return await().atMost(Shell.PATIENCE).until(this::scrape, state);
  }

  private static boolean isCalm(Scrape seen) {
    return !seen.has("up.*", 0)
        && seen.has("weft_subscriber_lag_bytes.*", 0)
        && !seen.has("weft_replica_(silent\\{|self.*joining).*", 1);
  }

  @Test
  void aGroupIsWatchedAndBackedUpAndItsFailuresFireAlerts() throws Exception {
    for (ReplicaProcess replica : replicas) {
      await().atMost(Shell.PATIENCE).until(replica::health, outcome -> outcome.status() == 0);
    }
    Scrape calm;
    try (JMSContext context =
        new WeftConnectionFactory(replicas.get(0).url())
            .createContext("app", installation.password("app"))) {
      context.createConsumer(context.createTopic("prices"));
      calm = scrapeUntil(GroupTest::isCalm);
      context.createProducer().send(context.createQueue("orders"), "one loom");
    }
    Promtool quiet = new Promtool(folder, calm, calm).fires(20);
    Dashboard.queries().forEach(quiet::hasData);
    quiet.verify();
    new Promtool(folder, calm, calm.with("weft_replica_behind\\{name=\"b\".*", 1))
        .fires(14)
        .names(15, "WeftReplicaBehind", "b")
        .verify();

    backUpAndRestore();
    killOneAndThenAnother(calm);
  }

  private void backUpAndRestore() throws Exception {
    Path backups = Files.createDirectory(folder.resolve("my backups"));
    for (String name : List.of("weft-20200101T000000Z", "weft-20210101T000000Z", "weft-mine")) {
      Files.createDirectory(backups.resolve(name));
    }
    Shell shell = new Shell(folder);
    Path script = installation.share("scripts/rotate-backups");
    assertThat(shell.run(script, backups, 1, "--url=nonsense").status()).isEqualTo(2);
    assertThat(backupsIn(backups)).hasSize(3);

    shell.succeed(
        "env",
        "WEFT_JAVA_OPTS=" + installation.modulesOfTheImage(),
        script,
        backups,
        2,
        "--url=" + replicas.get(1).url(),
        "--user=backup",
        "--password-file=" + installation.secrets().resolve("backup.password"));

    List<String> kept = backupsIn(backups);
    assertThat(kept).hasSize(3).startsWith("weft-20210101T000000Z").endsWith("weft-mine");
    Path data = Files.move(backups.resolve(kept.get(1)), folder.resolve("restored"));
    try (WeftConnectionFactory restored = new WeftConnectionFactory("vm://restored?data=" + data);
        JMSContext context = restored.createContext()) {
      assertThat(
              context
                  .createConsumer(context.createQueue("orders"))
                  .receiveBody(String.class, Shell.PATIENCE.toMillis()))
          .isEqualTo("one loom");
    }
  }

  private static List<String> backupsIn(Path backups) throws IOException {
    try (Stream<Path> files = Files.list(backups)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.startsWith("weft-"))
          .sorted()
          .toList();
    }
  }

  private void killOneAndThenAnother(Scrape calm) throws Exception {
    replicas.get(2).kill();
    Scrape two =
        scrapeUntil(seen -> isLedWithoutC(seen, "a", "b") || isLedWithoutC(seen, "b", "a"));
    new Promtool(folder, calm, two)
        .fires(0)
        .fires(1, "WeftNodeDown", "WeftReplicaDown")
        .names(1, "WeftReplicaDown", "c")
        .verify();

    replicas.get(1).kill();
    Scrape one = scrapeUntil(seen -> seen.has("up.*", 1) && !seen.has("weft_replica_leader.*", 1));
    new Promtool(folder, two, one).fires(1, "WeftNodeDown", "WeftNoLeader").verify();

    Shell.Outcome leaderless = replicas.get(0).health();
    assertThat(leaderless.status()).isOne();
    assertThat(leaderless.out()).contains("503");
    assertThat(replicas.get(1).health().status()).isOne();
  }

  private static boolean isLedWithoutC(Scrape seen, String leader, String follower) {
    String series = "weft_replica_%s\\{name=\"%s\".*instance=\"" + leader + "\"}";
    return seen.has(series.formatted("leader", leader), 1)
        && seen.has(series.formatted("silent", "c"), 1)
        && seen.has(series.formatted("silent", follower), 0)
        && !seen.has("weft_replica_leader\\{name=\"" + follower + "\".*", 1);
  }
}
