package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.it.TestNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves a backlog that is larger than a real node's heap, and kills the node on the way. */
class MoveKillTest {
  private static final int COUNT = 40_000;

  @Test
  void everyMessageArrivesOnceAndInOrder(@TempDir Path folder) throws Exception {
    List<String> small =
        List.of("-Xmx32m", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError");
    try (KillableNode node = new KillableNode(folder, small)) {
      node.start();
      Weft weft = new Weft().with("WEFT_URL", node.url("tcp"));
      String lines =
          IntStream.range(0, COUNT).mapToObj("%1000d\n"::formatted).collect(Collectors.joining());
      weft.reading(lines.getBytes(StandardCharsets.UTF_8)).run("send", "a", "--lines").success();

      var moving = CompletableFuture.supplyAsync(() -> weft.run("move", "a", "b", "--create"));
      await()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
          .until(() -> !weft.run("browse", "b", "--count", "1").out().isEmpty());
      node.kill();
      moving.join();
      node.start();
      // The move may have finished first, and then its queue may be gone.
      assertThat(weft.run("move", "a", "b").err()).matches("(?s)|.*There is no queue \"a\".*");

      assertThat(weft.run("browse", "b").success().equals(lines)).as("all, in order").isTrue();
    }
  }
}
