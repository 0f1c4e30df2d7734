package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Boots two guests once, on a wire with an MTU of 1,500, and judges the packets of each of {@link
 * ClientGuest}'s phases. That every message arrives once and in order is checked in the guests.
 */
class MulticastWireTest {
  private static final int MESSAGES = ClientGuest.PACED;

  /** A head is repeated at most three times, and the one before the phase may be too. */
  private static final int MOST_REPEATS = 3 * (MESSAGES + 1);

  private static final String MULTICAST = "ud-multicast|ud-repeat|udp-multicast";

  private record Row(
      String phase, String kind, String source, int trafficClass, int ttl, long packets) {}

  private static List<Row> wire;

  @BeforeAll
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  static void runThePhases(@TempDir Path folder) throws Exception {
    Guests.assumeWanted();
    Guests.assumeAvailable();
    Path capture = folder.resolve("wire.pcap");
    ProcessBuilder pair =
        Guests.pair(
            GuestJvm.command(NodeGuest.class, List.of()),
            GuestJvm.command(ClientGuest.class, List.of()),
            capture);
    pair.environment().put("GUEST_MTU", "1500");

    String output = Guests.run(pair).orFail();
    String table =
        Guests.run(new ProcessBuilder("softroce/opcodes", "--phases", capture.toString())).orFail();

    System.out.print(output + "Phase, kind, source, traffic class, TTL, packets, bytes:\n" + table);
    assertThat(output).contains(ClientGuest.DONE);
    wire = table.lines().map(line -> parse(line.split(" "))).toList();
  }

  private static Row parse(String[] words) {
    return new Row(
        words[0],
        words[1],
        words[2],
        Integer.parseInt(words[3]),
        Integer.parseInt(words[4]),
        Long.parseLong(words[5]));
  }

  @ParameterizedTest
  @ValueSource(strings = {"one", "eight"})
  void eachMessageTakesOneNoticeHoweverManySubscribersThereAre(String phase) {
    // One more if the notice of the empty ring came late.
    assertThat(fromNode(phase, "ud-multicast")).isBetween((long) MESSAGES, MESSAGES + 1L);
    assertThat(fromNode(phase, "ud-repeat")).isLessThanOrEqualTo(MOST_REPEATS);
  }

  @Test
  void theNodePostsNoSendForEachSubscriberAndMessage() {
    assertThat(fromNode("eight", "rc-send|rc-write|ud|read-request")).isLessThan(8 * MESSAGES / 4);
    assertThat(fromNode("eight", "read-response")).isPositive();
  }

  @Test
  void noticesAloneHaveTheirTrafficClass() {
    assertThat(rows(".*", MULTICAST))
        .extracting(Row::trafficClass)
        .containsOnly(ClientGuest.TRAFFIC_CLASS);
    assertThat(rows(".*", "rc-send|read-request|read-response|ack"))
        .extracting(Row::trafficClass)
        .containsOnly(0);
  }

  @Test
  void eachAddressWithSubscribersSendsNoticesAndIsRead() {
    for (String kind : List.of("ud-multicast", "read-response")) {
      assertThat(rows("mixed", kind))
          .extracting(Row::source)
          .containsExactlyInAnyOrderElementsOf(NodeGuest.ADDRESSES);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"loss", "reordering"})
  void theDamagedWireMadeTheFabricRecoverAndTheTopicWasStillRead(String phase) {
    assertThat(rows(phase, "nak|rc-resend")).isNotEmpty();
    assertThat(fromNode(phase, "read-response")).isPositive();
  }

  @Test
  void afterSilenceTheLinkCarriesTheNoticesAndTheRingIsStillRead() {
    assertThat(rows("fallen-back", MULTICAST)).isEmpty();
    assertThat(fromNode("fallen-back", "read-response")).isPositive();
  }

  @Test
  void udpNoticesStayInTheSubnetAndReplaceTheFabrics() {
    assertThat(rows("udp", MULTICAST))
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.kind).isEqualTo("udp-multicast");
              assertThat(row.source).isEqualTo(Guests.FIRST);
              assertThat(row.ttl).isOne();
              assertThat(row.packets).isBetween((long) MESSAGES, MESSAGES + 1L + MOST_REPEATS);
            });
    assertThat(fromNode("udp", "read-response")).isPositive();
  }

  @Test
  void withNoticesOverTheLinkNothingIsMulticast() {
    assertThat(rows("link", MULTICAST)).isEmpty();
    assertThat(fromNode("link", "read-response")).isPositive();
  }

  private static List<Row> rows(String phases, String kinds) {
    return wire.stream()
        .filter(row -> row.phase.matches(phases) && row.kind.matches(kinds))
        .toList();
  }

  private static long fromNode(String phase, String kinds) {
    return rows(phase, kinds).stream()
        .filter(row -> row.source.equals(Guests.FIRST))
        .mapToLong(Row::packets)
        .sum();
  }
}
