package io.weft.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.transport.Services;
import io.weft.rdma.Checkup.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RdmaHostTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"Mac OS X,aarch64", "Windows 11,amd64", "Linux,i386"})
  void anotherSystemIsNamedAndNothingElseIsLookedAt(String system, String architecture) {
    assertThat(Checkup.run(new RdmaHost(system, architecture, root)))
        .singleElement()
        .satisfies(found -> assertThat(found.detail()).contains("64-bit Linux", system));
  }

  @Test
  void eachMissingThingIsNamedInTurnWithItsRemedy() throws IOException {
    assertObstacle("no RDMA device", "driver");
    write("sys/class/infiniband/card0/node_type", "7: unspecified");
    assertObstacle("EFA", "weft://");
    write("sys/class/infiniband/card0/node_type", "1: CA");
    write("sys/class/infiniband/card0/ports/1/state", "1: DOWN");
    assertObstacle("No RDMA port is active", "cable");
    write("sys/class/infiniband/card0/ports/2/state", "4: ACTIVE");
    assertObstacle("rdma_cm", "rdma_ucm");
    write("dev/infiniband/rdma_cm", "");

    assertThat(linux().obstacle()).isEmpty();
  }

  @Test
  void aCheckupWithoutADeviceFailsWithRemediesAndTriesNoSelfTest() {
    List<Finding> findings = Checkup.run(linux());

    assertThat(findings)
        .extracting(Finding::subject)
        .containsExactly("libraries", "locked memory", "devices");
    assertThat(findings)
        .allMatch(each -> (each.status() == Checkup.Status.OK) == (each.remedy() == null));
    assertThat(findings.get(2).status()).isEqualTo(Checkup.Status.FAILED);
  }

  @Test
  void theTransportIsFoundByItsScheme() throws IOException {
    assertThat(Services.transport("rdma")).isInstanceOf(RdmaTransport.class);
  }

  private void assertObstacle(String detail, String remedy) {
    Finding found = linux().obstacle().orElseThrow();
    assertThat(found.detail()).contains(detail).hasLineCount(1);
    assertThat(found.remedy()).contains(remedy).hasLineCount(1);
  }

  private RdmaHost linux() {
    return new RdmaHost("Linux", "amd64", root);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }
}
