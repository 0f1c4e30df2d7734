package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RangesTest {
  @ParameterizedTest
  @CsvSource({"7652, 7652", "1 - 65535, 1-65535", "80-80, 80"})
  void portsAreReadAndPrintedSoThatTheyCanBeReadAgain(String text, String printed) {
    assertThat(NodeSettings.RDMA_PORTS.parse(text))
        .hasToString(printed)
        .isEqualTo(NodeSettings.RDMA_PORTS.parse(printed));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "65536", "9-8", "1-2-3", "1,2", "-5", "http"})
  void otherPortsAreRefused(String text) {
    assertThatThrownBy(() -> NodeSettings.RDMA_PORTS.parse(text))
        .hasMessageContainingAll("rdmaPorts", "7652-7779");
  }

  @Test
  void udpTakesTheLastGroupAndTheFabricTheOthers() throws Exception {
    GroupRange groups = NodeSettings.NOTICE_GROUPS.parse("239.1.0.254 - 239.1.1.1");

    assertThat(groups).hasToString("239.1.0.254-239.1.1.1");
    assertThat(GroupRange.addressOf(groups.forUdp()).getHostAddress()).isEqualTo("239.1.1.1");
    assertThat(LongStream.range(-5, 5).mapToObj(groups::forFabric).distinct())
        .containsExactlyInAnyOrder(0xEF0100FE, 0xEF0100FF, 0xEF010100);
  }

  @Test
  void oneGroupServesBoth() {
    GroupRange groups = NodeSettings.NOTICE_GROUPS.parse("239.1.2.3");

    assertThat(groups.forFabric(7)).isEqualTo(groups.forUdp());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "10.0.0.1",
        "224.0.0.5",
        "240.0.0.1",
        "239.1.1.256",
        "239.1.1.9-239.1.1.8",
        "239.0.0.0-239.0.4.1",
        "239.1.1.0/24",
        "ff02::1"
      })
  void otherGroupsAreRefused(String text) {
    assertThatThrownBy(() -> NodeSettings.NOTICE_GROUPS.parse(text))
        .hasMessageContainingAll("noticeGroups", "multicast address");
  }
}
