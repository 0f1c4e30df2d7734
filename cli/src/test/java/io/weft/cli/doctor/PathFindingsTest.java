package io.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.rdma.Checkup.Status;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathFindingsTest {
  @ParameterizedTest
  @CsvSource({
    "16, 1500, 1024, true",
    "1500, 7000, 4096, true",
    "1500, 7000, 2048, true",
    "0, 16, 1024, false",
    "16, 1500, 4096, false",
    "1500, 7000, 1024, false",
    "1500, 7000, -1, false"
  })
  void theMtuIsBlamedOnlyWhenTheFirstFullPacketsFail(
      int passed, int failed, int pathMtu, boolean isBlamed) {
    assertThat(PathFindings.remedyForSize(passed, failed, pathMtu).contains("MTU"))
        .isEqualTo(isBlamed);
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 10, OK, both ways",
    "1000, 1000, WARNING, to the node",
    "0, 0, WARNING, from the node",
    "0, 1000, WARNING, both directions"
  })
  void aDirectionThatWasNotReadIsNamed(long read, long sent, Status status, String words) {
    assertThat(PathFindings.largeMessages(1000, read, sent).status()).isEqualTo(status);
    assertThat(PathFindings.largeMessages(1000, read, sent).detail()).contains(words);
  }

  @Test
  void aNodeThatHasRefusedARegistrationGetsAWarning() {
    assertThat(PathFindings.nodeMemory(Map.of("PINNED_BYTES", 2048L)).detail()).contains("2 KiB");
    assertThat(PathFindings.nodeMemory(Map.of("PIN_REFUSALS", 1L)).remedy()).contains("ulimit -l");
  }
}
