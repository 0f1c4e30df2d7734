package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Judges from the packets between two guests, and not from Weft's word, how messages travel. */
class WireCaptureTest {
  private record Traffic(long packets, long bytes) {}

  private final Map<String, Traffic> wire = new TreeMap<>();

  @Test
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  void queuesAreSentTopicsAreAnnouncedAndReadAndAStallCostsNothing(@TempDir Path folder)
      throws Exception {
    Guests.assumeWanted();
    Guests.assumeAvailable();
    Path capture = folder.resolve("wire.pcap");

    String output =
        Guests.run(
                Guests.onWire(
                    List.of(
                        GuestJvm.command(WireScenario.class, List.of(), "node"),
                        GuestJvm.command(WireScenario.class, List.of(), "client")),
                    capture))
            .orFail();
    count(capture);

    long queued = 2L * WireScenario.QUEUE_MESSAGES * WireScenario.SIZE; // There and back.
    long published = (long) WireScenario.TOPIC_MESSAGES * WireScenario.SIZE;
    assertThat(output).contains("node" + WireScenario.DONE, "client" + WireScenario.DONE);
    assertThat(traffic("rc-send").bytes).isBetween(queued, queued + published / 2);
    assertThat(traffic("read-response").bytes).isGreaterThan(published);
    assertThat(traffic("ud-multicast").packets).isPositive();
    assertThat(traffic("ud-multicast").bytes).isLessThan(published / 10);
    assertThat(traffic("tcp").bytes).isPositive().isLessThan((queued + published) / 20);
    assertThat(wire).doesNotContainKey("rnr-nak");
  }

  private void count(Path capture) throws Exception {
    String table = Guests.run(new ProcessBuilder("softroce/opcodes", capture.toString())).orFail();
    System.out.print("On the wire (kind, packets, bytes):\n" + table);
    for (String line : table.lines().toList()) {
      String[] columns = line.split(" ");
      wire.put(columns[0], new Traffic(Long.parseLong(columns[1]), Long.parseLong(columns[2])));
    }
  }

  private Traffic traffic(String kind) {
    return wire.getOrDefault(kind, new Traffic(0, 0));
  }
}
