package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.metric.ProcessMetric;
import io.weft.it.Schemes;
import io.weft.it.TestNode;
import io.weft.rdma.link.LinkFacts;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs real traffic on a device that grants less than Soft-RoCE does, by way of {@code
 * softroce/habits.c}.
 */
@Tag("rdma")
class DriverHabitsTest {
  @TempDir static Path folder;

  @BeforeAll
  static void compileTheShim() throws Exception {
    Guests.run(
            new ProcessBuilder(
                "gcc", "-shared", "-fPIC", "-o", folder + "/habits.so", "softroce/habits.c"))
        .orFail();
  }

  @ParameterizedTest
  @CsvSource({
    "GRANTED_INLINE=32 MAX_READS=1 MAX_CQE=100, 32 inline bytes and 1 Reads",
    "REFUSED_INLINE=1 GRANTED_SENDS=15, 0 inline bytes and 16 Reads"
  })
  void messagesOfEverySizeArrive(String habits, String granted) throws Exception {
    List<String> command = new ArrayList<>(List.of("env", "LD_PRELOAD=" + folder + "/habits.so"));
    command.addAll(List.of(habits.split(" ")));
    command.addAll(GuestJvm.command(Application.class, List.of("-Dweft.host=" + Schemes.host())));

    assertThat(Guests.run(new ProcessBuilder(command)).orFail()).contains(granted);
  }

  static final class Application {
    private Application() {}

    public static void main(String[] none) throws Exception {
      ClientGuest.exitOnFailure();
      try (Rig rig = new Rig()) {
        LinkFacts facts = Rig.facts(rig.pair().client());
        System.out.printf(
            "%d inline bytes and %d Reads%n", facts.inlineBytes(), facts.readsInFlight());
      }
      try (TestNode node = TestNode.start("rdma");
          Party sender = new Party("rdma://" + Schemes.host() + ":" + node.port());
          Party receiver = new Party("rdma://" + Schemes.host() + ":" + node.port())) {
        for (String kind : List.of("queue", "topic")) {
          JMSConsumer consumer = receiver.consumer(kind);
          for (int size : List.of(1, 100, 3000, 20_000, 1 << 20)) {
            int count = size > 20_000 ? 1 : 20;
            IntStream.range(0, count)
                .forEach(number -> sender.send(kind, number, size, DeliveryMode.NON_PERSISTENT));
            Party.expect(consumer, 0, count);
          }
        }
      }
      assertThat(ProcessMetric.LARGE_BYTES_READ.get()).isPositive();
      assertThat(ProcessMetric.MULTICAST_FALLBACKS.get()).isZero();
    }
  }
}
