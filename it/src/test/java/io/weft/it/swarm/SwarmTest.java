package io.weft.it.swarm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.weft.core.wait.Deadline;
import io.weft.it.Cable;
import io.weft.it.durability.KillableNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random workloads, all within the stated limits, against processes with small heaps. No process
 * may die, every message must arrive once, and each node's memory account must match its live heap.
 *
 * <p>{@code -Dweft.swarm.minutes=60} goes on with random seeds for that long, and {@code
 * -Dweft.swarm.seeds=7,8} repeats some.
 */
@Tag("patient")
class SwarmTest {
  /**
   * A backlog that expires while its node is down; replicas with transactions near their limit;
   * twenty slow drains of large messages; and a mixture against a small client.
   */
  private static final String QUICK_SEEDS = "630,1073,50729,4";

  /** A JVM's classes, and the code's own tables, grow by about this much after its start. */
  private static final long WARM_UP = 3 << 20;

  /** The slow link carries so many bytes in each 10 ms, for all its connections together. */
  private static final int SLOW_BYTES = 600_000;

  private static final String OPTIONS =
      "?initialConnectAttempts=-1&reconnectTimeout=120000&connectionTTL=60000";

  @TempDir Path folder;

  static LongStream seeds() {
    long minutes = Long.getLong("weft.swarm.minutes", 0);
    if (minutes == 0) {
      return Arrays.stream(System.getProperty("weft.swarm.seeds", QUICK_SEEDS).split(","))
          .mapToLong(Long::parseLong);
    }
    Deadline end = Deadline.afterMillis(minutes * 60_000);
    return LongStream.iterate(
        new Random().nextInt(1 << 30), seed -> !end.hasPassed(), seed -> seed + 1);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void noProcessDiesAndEverythingDrains(long seed) throws Exception {
    Round round = Round.of(seed);
    System.out.println(round);
    long began = System.nanoTime();
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    try (Nodes nodes = new Nodes(round, folder);
        Cable slow = new Cable(nodes.firstPort())) {
      slow.ration(Cable.Way.TO_CLIENT);
      timer.scheduleAtFixedRate(
          () -> slow.allowAtMost(Cable.Way.TO_CLIENT, SLOW_BYTES), 0, 10, TimeUnit.MILLISECONDS);
      nodes.start();
      play(round, nodes, slow);
    } catch (Exception | AssertionError e) {
      // Maven reports failures only at the end, which may be an hour away.
      System.out.printf("Seed %d failed: %s%n", seed, e);
      throw e;
    } finally {
      timer.shutdownNow();
    }
    System.out.printf(
        "Seed %d passed in %d s%n",
        seed, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began));
  }

  private void play(Round round, Nodes nodes, Cable slow) throws Exception {
    long[] atStart = new long[round.nodes()];
    for (int i = 0; i < atStart.length; i++) {
      atStart[i] = nodes.liveHeap(i);
    }
    List<String> command =
        KillableNode.java(
            List.of("-Xmx" + round.clientHeapMib() + "m", "-XX:TieredStopAtLevel=1"),
            Application.class);
    command.addAll(
        List.of(
            "" + round.seed(),
            nodes.url(round.seed() % 2 == 0 ? "weft" : "tcp") + OPTIONS,
            slow.url() + OPTIONS));
    Process client =
        new ProcessBuilder(command).redirectError(folder.resolve("client.log").toFile()).start();
    try {
      expect("sent", client, nodes);
      checkAccounts(round, nodes, atStart);
      if (round.restart()) {
        nodes.kill();
        // What has a time to live expires while no node runs.
        Thread.sleep(round.flows().stream().mapToLong(Flow::timeToLive).max().orElseThrow());
        nodes.start();
      }
      client.outputWriter().append('\n').flush();
      expect("drained", client, nodes);
      checkAccounts(round, nodes, atStart);
      assertThat(nodes.logs()).doesNotContain("OutOfMemoryError");
    } finally {
      client.destroyForcibly().waitFor();
    }
  }

  private void expect(String line, Process client, Nodes nodes)
      throws IOException, InterruptedException {
    BufferedReader said = client.inputReader();
    while (client.isAlive() && !said.ready()) {
      nodes.assertRunning();
      Thread.sleep(20);
    }
    nodes.assertRunning();
    assertThat(said.readLine())
        .as(
            () ->
                "the client's line, after: "
                    + KillableNode.endOf(folder.resolve("client.log"))
                    + "\nand: "
                    + nodes.logs())
        .isEqualTo(line);
  }

  /**
   * The margin is a sixteenth of the heap, and a sixth on a replica, for Ratis. Expiry and
   * dead-lettering may still be moving memory, so it looks until they have settled.
   */
  private static void checkAccounts(Round round, Nodes nodes, long[] atStart) {
    long margin = WARM_UP + round.heap() / (round.nodes() == 1 ? 16 : 6);
    for (int i = 0; i < atStart.length; i++) {
      int node = i;
      await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .atMost(Duration.ofMinutes(2))
          .failFast(nodes::assertRunning)
          .untilAsserted(
              () -> {
                long live = nodes.liveHeap(node) - atStart[node];
                long account = nodes.account(node);
                System.out.printf(
                    "  live heap grew by %d KiB; the account has %d KiB%n",
                    live >> 10, account >> 10);
                assertThat(live)
                    .as("the growth of the live heap")
                    .isCloseTo(account, within(margin));
              });
    }
  }
}
