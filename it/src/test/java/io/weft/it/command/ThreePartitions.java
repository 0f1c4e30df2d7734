package io.weft.it.command;

import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** A node with three partitions, in which a name's second word says where it lives. */
abstract class ThreePartitions extends CommandFixture {
  private static final String PLACES =
      """
      [*.p0.#]
      partition = 0
      [*.p1.#]
      partition = 1
      [*.p2.#]
      partition = 2
      [queue:DLQ]
      partition = 2
      [queue:ledger.p0.#]
      forward = queue://copy.p2
      """;

  void startPartitions(String... settings) throws IOException {
    Path policies = Files.writeString(folder.resolve("policies"), PLACES);
    restartWith(
        Stream.concat(Stream.of("partitions=3", "policies=" + policies), Stream.of(settings))
            .toArray(String[]::new));
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .untilAsserted(assertion);
  }
}
