package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.weft.cli.Weft;
import io.weft.it.Cable;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * {@code weft doctor --url} on a host without RDMA, where it goes on over TCP. {@code
 * MulticastWireTest} runs it between two guests.
 */
class DoctorPathTest {
  @TempDir Path folder;

  @BeforeEach
  void assumeNoDevice() {
    String[] devices = new File("/sys/class/infiniband").list();
    assumeFalse(devices != null && devices.length > 0, "This host has an RDMA device");
  }

  @Test
  void itTellsMissingRdmaFromAMissingNodeAndLeavesNothingBehind() throws Exception {
    String url;
    try (TestNode node = TestNode.start("tcp")) {
      url = node.url();
      String out = doctor(new Weft(), "--url", url);

      assertThat(out)
          .containsPattern("(?m)^failed +RDMA to the node: .*no RDMA device.*\\R +Run weft doctor")
          .contains("over tcp", "messages of 1 MiB: intact", "a topic under load: every message")
          .contains("These figures are of TCP")
          .containsPattern("(?m)^queue +30000 \\| +\\d");
      assertThat(report()).contains("kernel: ", "connectTimeout = ", "PINNED_BYTES");
      assertThat(report().lines())
          .containsAll(out.lines().filter(line -> !line.startsWith("The report is in")).toList());
      assertThat(new Weft().run("stat", "--json", "--url", url).success())
          .contains("\"destinations\":[]");
    }

    assertThat(doctor(new Weft(), "--url", url))
        .containsPattern("(?m)^failed +node: .*\\R +Check the URL");
  }

  @Test
  void itLogsInOverTlsAndReportsNoSecret() throws Exception {
    String users = TestUsers.write(folder, TestUsers.user("app", "messaging"));
    try (TestNode node = TestNode.start("ssl", users)) {
      Weft weft = new Weft().with("WEFT_URL", node.url()).with("WEFT_USER", "app");

      assertThat(doctor(weft.with("WEFT_PASSWORD", TestUsers.password("app")), "--url"))
          .contains("a queue under load: every message")
          .containsPattern("skipped +locked memory at the node");
      assertThat(report())
          .contains("password = (not shown)", "trustStorePassword = (not shown)")
          .doesNotContain(TestUsers.password("app"), TestCertificate.PASSWORD);

      assertThat(doctor(weft.with("WEFT_PASSWORD", "hunter2"), "--url"))
          .containsPattern("(?m)^failed +node: Cannot log in");
      assertThat(report()).doesNotContain("hunter2");
    }
  }

  @Test
  void aUserWithoutTemporaryDestinationsIsToldTheRights() throws Exception {
    String users = TestUsers.write(folder, "role few send queue:q", TestUsers.user("ann", "few"));
    try (TestNode node = TestNode.start("tcp", users)) {
      Weft weft = new Weft().with("WEFT_PASSWORD", TestUsers.password("ann"));

      assertThat(doctor(weft, "--url", node.url(), "--user", "ann"))
          .containsPattern("(?m)^failed +a temporary queue: .*\\R +.*temporary:#");
    }
  }

  @Test
  void sizesThatTheNodeDoesNotTakeAreSkipped() throws Exception {
    try (TestNode node = TestNode.start("tcp", "maxMessageSize=8k")) {
      assertThat(doctor(new Weft(), "--url", node.url()))
          .containsPattern("skipped +messages of 30000 bytes")
          .contains("a topic under load: every message");
    }
  }

  @Test
  void aPathThatStopsCarryingEndsAtTheTimeLimit() throws Exception {
    try (TestNode node = TestNode.start("tcp");
        Cable cable = new Cable(node.port())) {
      cable.ration(Cable.Way.TO_NODE);
      cable.allow(Cable.Way.TO_NODE, 20_000);

      assertThat(doctor(new Weft(), "--url", cable.url(), "--timeout=2s"))
          .contains("messages of 7000 bytes: intact")
          .containsPattern("(?m)^failed +messages of 30000 bytes: .*within 2000 ms.*\\R +\\S");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--perftest, 2, needs --url",
    "--url vm://x, 2, no path",
    "--url tcp://127.0.0.1:1 --timeout 0, 2, cannot be 0",
    "--report /dev/null/report, 1, --report"
  })
  void aMistakeIsNamedBeforeAnythingIsTried(String arguments, int status, String words) {
    assertThat(new Weft().run(("doctor " + arguments).split(" ")).failure(status)).contains(words);
  }

  /** Returns the output of a run, which must fail, since there is no RDMA. */
  private String doctor(Weft weft, String... arguments) {
    List<String> all = new ArrayList<>(List.of("doctor"));
    all.addAll(List.of(arguments));
    all.addAll(List.of("--duration=10ms", "--report=" + folder.resolve("report.txt")));
    Weft.Outcome outcome = weft.run(all.toArray(String[]::new));
    assertThat(outcome.status()).as("%s", outcome).isOne();
    assertThat(outcome.err()).isEmpty();
    return outcome.out();
  }

  private String report() throws IOException {
    return Files.readString(folder.resolve("report.txt"));
  }
}
