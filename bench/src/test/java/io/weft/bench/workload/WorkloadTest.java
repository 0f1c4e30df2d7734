package io.weft.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Schedule;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadTest {
  private static final Schedule BRIEF = new Schedule(Duration.ZERO, Duration.ofMillis(200), 2);

  private final ConnectionFactory factory = new WeftConnectionFactory("vm://" + UUID.randomUUID());

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({
    "ROUND_TRIP, 0",
    "STREAM, 0",
    "COMPETING, 0",
    "TOPIC, 0",
    "LARGE, 0",
    "PERSISTENT, 0",
    "LATENCY, 1000",
    "CONNECTIONS, 3",
    "DESTINATIONS, 20",
    "SELECTORS, 3"
  })
  void aWorkloadGivesEveryRoundAndLeavesNoMessage(Workload workload, int argument)
      throws Exception {
    try (Stage watcher = new Stage(factory, "test")) {
      Session session = watcher.connect();
      Run run = new Run(BRIEF, argument, new Coordination(folder.resolve("shared")), CpuMeter.NONE);
      try (Stage senders = new Stage(factory, "test");
          Stage receivers = new Stage(factory, "test")) {
        assertThat(workload.runBothSides(senders, receivers, run).rounds().values())
            .isNotEmpty()
            .allMatch(rounds -> rounds.size() == 2);
      }

      for (int index = 0; index < workload.queues(argument); index++) {
        assertThat(session.createConsumer(watcher.queue(session, index)).receiveNoWait()).isNull();
      }
    }
  }

  @Test
  void aSweepDiscardsWhatWasLeft() throws JMSException {
    try (Stage stage = new Stage(factory, "test")) {
      Session session = stage.connect();
      Outbox outbox = new Outbox(session, stage.queue(session, 1));
      outbox.persist();
      outbox.send();
      outbox.send();

      stage.sweep(2);

      assertThat(session.createConsumer(stage.queue(session, 1)).receiveNoWait()).isNull();
    }
  }
}
