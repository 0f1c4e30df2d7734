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

  private static final String LINK = "rc-send|read-request|read-response|ack";

  private static Capture wire;

  @BeforeAll
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  static void runThePhases(@TempDir Path folder) throws Exception {
    Guests.assumeWanted();
    Guests.assumeAvailable();
    Path capture = folder.resolve("wire.pcap");
    ProcessBuilder pair =
        Guests.onWire(
            List.of(
                GuestJvm.command(NodeGuest.class, List.of()),
                GuestJvm.command(ClientGuest.class, List.of())),
            capture);
    pair.environment().put("GUEST_MTU", "1500");

    String output = Guests.run(pair).orFail();
    System.out.print(output);
    wire = Capture.read(capture);
    assertThat(output).contains(ClientGuest.DONE);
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
  void noticesAndLinksEachHaveTheirOwnTrafficClass() {
    assertThat(wire.rows(".*", MULTICAST))
        .extracting(Capture.Row::trafficClass)
        .containsOnly(ClientGuest.TRAFFIC_CLASS);
    assertThat(wire.rows("udp|link", LINK)).extracting(Capture.Row::trafficClass).containsOnly(0);
    assertThat(wire.rows("one|eight|mixed|loss", LINK))
        .extracting(Capture.Row::trafficClass)
        .containsOnly(ClientGuest.LINK_TRAFFIC_CLASS);
  }

  @Test
  void byDefaultALinkRepeatsItsPacketsThroughAPortsFlap() {
    assertThat(fromNode("flap", "rc-resend")).isGreaterThanOrEqualTo(2);
  }

  @Test
  void noticesKeepToTheGivenGroups() {
    assertThat(wire.rows("one|eight|mixed", MULTICAST))
        .extracting(Capture.Row::target)
        .isNotEmpty()
        .allMatch(group -> group.matches("239\\.7\\.0\\.[0-8]"));
  }

  @Test
  void eachAddressWithSubscribersSendsNoticesAndIsRead() {
    for (String kind : List.of("ud-multicast", "read-response")) {
      assertThat(wire.rows("mixed", kind))
          .extracting(Capture.Row::source)
          .containsExactlyInAnyOrderElementsOf(NodeGuest.ADDRESSES);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"loss", "reordering"})
  void theDamagedWireMadeTheFabricRecoverAndTheTopicWasStillRead(String phase) {
    assertThat(wire.rows(phase, "nak|rc-resend")).isNotEmpty();
    assertThat(fromNode(phase, "read-response")).isPositive();
  }

  @Test
  void whereMulticastDoesNotArriveTheLinkCarriesSmallMessagesThemselves() {
    assertThat(fromNode("fallen-back", "rc-send")).isPositive();
    assertThat(fromNode("fallen-back", "read-response")).isZero();
  }

  @Test
  void udpNoticesStayInTheSubnetAndReplaceTheFabrics() {
    assertThat(wire.rows("udp", MULTICAST))
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.kind()).isEqualTo("udp-multicast");
              assertThat(row.source()).isEqualTo(Guests.FIRST);
              assertThat(row.ttl()).isOne();
              assertThat(row.packets()).isBetween((long) MESSAGES, MESSAGES + 1L + MOST_REPEATS);
            });
    assertThat(fromNode("udp", "read-response")).isPositive();
  }

  @Test
  void withNoticesOverTheLinkNothingIsMulticastAndSmallMessagesAreNotRead() {
    assertThat(wire.rows("link", MULTICAST)).isEmpty();
    assertThat(fromNode("link", "read-response")).isZero();
  }

  @Test
  void theDoctorHasTheNodeAndItselfReadAndHearsANotice() {
    assertThat(wire.rows("doctor", "read-response"))
        .extracting(Capture.Row::source)
        .contains(Guests.FIRST, "192.0.2.2");
    assertThat(fromNode("doctor", "ud-multicast")).isPositive();
  }

  private static long fromNode(String phase, String kinds) {
    return wire.rows(phase, kinds).stream()
        .filter(row -> row.source().equals(Guests.FIRST))
        .mapToLong(Capture.Row::packets)
        .sum();
  }
}
