package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a real node under {@link Load}. {@code -Dweft.kills} says how often, and {@code
 * -Dweft.kills.seed} chooses the moments.
 */
class KillTest {

  /** Held, so that the level set on it lasts. */
  private static final java.util.logging.Logger CLIENT_LOG =
      java.util.logging.Logger.getLogger("io.weft");

  private final long seed = Long.getLong("weft.kills.seed", 1);
  private final Random random = new Random(seed);
  private long startMillis;
  private long largestJournal;
  private int whileStarting;
  private int whileReconnecting;

  /** Takes the number of kills. After a failure the node's folder is left to be looked at. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("weft-kills");
    System.out.println("The node's folder is " + folder);
    new KillTest().run(folder, Integer.parseInt(arguments[0]));
    Folders.delete(folder);
  }

  /** Each wait inside has a limit of its own. */
  @Test
  @Timeout(value = 365, unit = TimeUnit.DAYS)
  void nothingConfirmedIsLostRepeatedOrReorderedWhenTheNodeIsKilled(@TempDir Path folder)
      throws Exception {
    run(folder, Integer.getInteger("weft.kills", 10));
  }

  private void run(Path folder, int kills) throws Exception {
    long began = System.nanoTime();
    CLIENT_LOG.setLevel(java.util.logging.Level.SEVERE);
    try (KillableNode node =
        new KillableNode(
            folder,
            KillableNode.QUICK_START,
            "--segment-size=256k",
            "--ring-size=64k",
            "--max-delivery-attempts=-1")) {
      start(node);
      try (JMSContext context = new WeftConnectionFactory(node.url("tcp")).createContext()) {
        context.createProducer().send(queue("old"), "stays throughout");
      }
      Load load = new Load(node);
      try (load) {
        load.start();
        load.awaitProgress();
        node.kill();
        for (int kill = 2; kill <= kills; kill++) {
          runAndKill(node, load, kill % 10);
          if (kill % 25 == 0) {
            System.out.println(
                kill + " kills, " + secondsSince(began) + " s, settled " + load.flows);
          }
        }
        start(node);
        load.awaitProgress();
        load.finish();
      } catch (AssertionError e) {
        throw new AssertionError(
            "Failed with seed " + seed + ". The node logged:\n" + node.log(), e);
      }
      assertOnlyTheOldMessageIsLeft(node);
      summarize(kills, load, secondsSince(began));
    } finally {
      CLIENT_LOG.setLevel(null);
    }
  }

  private void start(KillableNode node) throws IOException {
    long began = System.nanoTime();
    node.start();
    startMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
  }

  private void runAndKill(KillableNode node, Load load, int moment) throws Exception {
    double share = random.nextDouble();
    if (moment == 3) {
      whileStarting++;
      node.launch();
      // The journal is opened late in a start.
      Thread.sleep((long) (startMillis * (0.6 + 0.4 * share)));
    } else if (moment == 7) {
      whileReconnecting++;
      start(node);
      Thread.sleep((long) (150 * share));
    } else {
      start(node);
      load.awaitProgress();
      Thread.sleep((long) (150 * share));
    }
    node.kill();
    largestJournal = Math.max(largestJournal, Folders.journalSize(node.data()));
  }

  /** A new client remembers nothing, so it would see any message that the node had wrongly kept. */
  private void assertOnlyTheOldMessageIsLeft(KillableNode node) throws Exception {
    node.kill();
    start(node);
    String url = node.url("tcp") + "?receiveGrace=" + TestNode.PATIENCE_MILLIS;
    try (Connection connection = new WeftConnectionFactory(url).createConnection()) {
      connection.start();
      Session session = connection.createSession();
      for (String name : List.of("in", "left", "right", "direct", "DLQ")) {
        assertThat(session.createConsumer(queue(name)).receiveNoWait()).as(name).isNull();
      }
      assertThat(Load.subscribe(session).receiveNoWait()).as("the subscription").isNull();
      assertThat(session.createConsumer(queue("old")).receiveNoWait().getBody(String.class))
          .isEqualTo("stays throughout");
    }
  }

  private void summarize(int kills, Load load, long seconds) {
    System.out.printf(
        "Passed %d kills in %d s with seed %d: %d while starting, %d while reconnecting, the rest under load.%n"
            + "%d confirmed sends, %d commits, %d rollbacks, %d flagged repeats after a rollback; settled %s.%n"
            + "None lost, repeated or out of order. Without its reserve, the journal was at most %d KiB.%n",
        kills,
        seconds,
        seed,
        whileStarting,
        whileReconnecting,
        load.confirmedSends(),
        load.commits.get(),
        load.rollbacks.get(),
        load.flows.stream().mapToLong(Flow::repeats).sum(),
        load.flows,
        largestJournal / 1024);
  }

  private static long secondsSince(long nanos) {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - nanos);
  }
}
