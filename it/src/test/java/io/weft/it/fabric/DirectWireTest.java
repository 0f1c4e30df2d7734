package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Boots three guests once, for a node, a producer and the consumers, and judges from the packets of
 * {@link DirectScenario} which way the messages take.
 */
class DirectWireTest {
  private static final String NODE = Guests.FIRST;
  private static final String PRODUCER = "192.0.2.2";
  private static final String CONSUMERS = "192.0.2.3";
  private static final long PAYLOAD = (long) DirectScenario.STREAM * DirectScenario.SIZE;

  private static String output;
  private static Capture wire;

  @BeforeAll
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  static void runTheScenario(@TempDir Path folder) throws Exception {
    Guests.assumeWanted();
    Guests.assumeAvailable();
    Path capture = folder.resolve("wire.pcap");
    List<List<String>> commands = new ArrayList<>();
    for (String role : List.of("node", "producer", "consumers")) {
      commands.add(GuestJvm.command(DirectScenario.class, List.of(), role));
    }
    output = Guests.run(Guests.onWire(commands, capture)).orFail();
    System.out.print(output);
    wire = Capture.read(capture);
    assertThat(output).contains(DirectScenario.DONE);
  }

  @Test
  void aQueuesStreamIsSentFromTheProducerToTheConsumer() {
    assertThat(bytes(between("queue-stream", "rc-send", PRODUCER, CONSUMERS)))
        .isBetween(PAYLOAD, PAYLOAD + PAYLOAD / 10);
  }

  @Test
  void aTopicsStreamIsAnnouncedByItsPublisherAndReadFromIt() {
    assertThat(wire.rows(measured("topic-stream"), "ud-multicast"))
        .extracting(Capture.Row::source)
        .containsOnly(PRODUCER);
    assertThat(bytes(between("topic-stream", "read-response", PRODUCER, CONSUMERS)))
        .isGreaterThan(DirectScenario.SUBSCRIBERS * PAYLOAD);
    assertThat(bytes(between("topic-stream", "rc-send", PRODUCER, CONSUMERS)))
        .isLessThan(PAYLOAD / 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"queue-stream", "topic-stream"})
  void allPacketsToAndFromTheNodeAreUnderAHundredthOfThePayload(String phase) {
    Stream<Capture.Row> atNode =
        wire.rows(measured(phase), ".*").stream()
            .filter(row -> row.source().equals(NODE) || row.target().equals(NODE));
    assertThat(bytes(atNode)).isLessThan(PAYLOAD / 100);
  }

  @Test
  void aLoneQueueMessageIsOneSend() {
    // Fewer if a stall of the consumers' guest has let some share a send.
    assertThat(packets(between("queue-lone", "rc-send|rc-write|read-.*", PRODUCER, CONSUMERS)))
        .isBetween(1L, (long) DirectScenario.LONE);
  }

  @Test
  void aLoneTopicMessageIsOneNoticeAndOneReadForEachSubscriber() {
    assertThat(packets(wire.rows(measured("topic-lone"), "ud-multicast").stream()))
        .isEqualTo(DirectScenario.LONE);
    // One more each where the ring wraps.
    assertThat(packets(between("topic-lone", "read-request", CONSUMERS, PRODUCER)))
        .isLessThanOrEqualTo(DirectScenario.SUBSCRIBERS * (DirectScenario.LONE + 1L));
  }

  @Test
  void noReceiverIsEverNotReady() {
    assertThat(wire.rows(".*", "rnr-nak")).isEmpty();
  }

  private static String measured(String phase) {
    Matcher matcher =
        Pattern.compile(DirectScenario.MEASURED + "(" + phase + "-\\d+)").matcher(output);
    assertThat(matcher.find()).as("the phase " + phase + " was measured").isTrue();
    return matcher.group(1);
  }

  private static Stream<Capture.Row> between(
      String phase, String kinds, String source, String target) {
    return wire.rows(measured(phase), kinds).stream()
        .filter(row -> row.source().equals(source) && row.target().equals(target));
  }

  private static long bytes(Stream<Capture.Row> rows) {
    return rows.mapToLong(Capture.Row::bytes).sum();
  }

  private static long packets(Stream<Capture.Row> rows) {
    return rows.mapToLong(Capture.Row::packets).sum();
  }
}
