package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.cli.NodeProcess;
import io.weft.cli.process.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class BenchTest {
  private final StringWriter printed = new StringWriter();

  @TempDir private Path folder;

  @Test
  void everyServerRunsInAProcessOfItsOwnAndLeavesNoFiles() throws IOException {
    assertThat(run("--workloads=persistent --providers=weft-shm,artemis,classic"))
        .as("%s", printed)
        .isZero();

    assertThat(printed.toString()).containsSubsequence("weft-shm", "artemis", "classic", "floor");
    assertThat(results().findValues("cpuPercentOfCore").subList(0, 3))
        .allSatisfy(
            cpu ->
                assertThat(cpu.fieldNames())
                    .toIterable()
                    .containsExactly("server", "senders", "receivers"));
    try (Stream<Path> left = Files.list(folder)) {
      assertThat(left).containsExactly(folder.resolve("results.json"));
    }
  }

  @Test
  void weftIsComparedWithTheBareRingAndTakesUrlOptions() throws IOException {
    assertThat(run("--workloads=competing --providers=weft-shm --url-options=callTimeout=50000"))
        .as("%s", printed)
        .isZero();

    assertThat(printed.toString()).containsSubsequence("weft-shm", "% of bare-ring", "floor");
    assertThat(results().at("/results/0/settings").asText()).contains("callTimeout=50000");
  }

  @Test
  void aNodeFlagReachesTheNodeAndAFailedSenderDoesNotWaitForItsReceiver() {
    String flag = "--node-flag=--max-message-size=1KiB";

    assertThat(run("--workloads=large --providers=weft-tcp --no-floors " + flag)).isOne();

    assertThat(printed.toString()).containsSubsequence("FAILED: ", "maxMessageSize");
  }

  @Test
  void anArtemisPairIsMeasuredWithItsBackupInSync() {
    assertThat(run("--workloads=replicated --providers=artemis")).as("%s", printed).isZero();

    assertThat(printed.toString())
        .containsSubsequence("median", "artemis-pair", "rate", "artemis-pair");
  }

  @Test
  void replicasArePlannedBesideOneNodeAndThePair() {
    Options options = CommandLine.populateCommand(new Options(), "--workloads=replicated");

    assertThat(Plan.of(options))
        .extracting(cell -> cell.label().subject(), cell -> cell.label().baseline())
        .containsExactly(
            tuple("weft-shm", null),
            tuple("weft-shm-replicas", "weft-shm"),
            tuple("weft-tcp", null),
            tuple("weft-tcp-replicas", "weft-tcp"),
            tuple("artemis-pair", null));
  }

  @Test
  void threePartitionsAreComparedWithOneWhoseJournalKeepsToItsRate() throws IOException {
    assertThat(run("--workloads=partitions,partition-commits --providers=weft-tcp --rounds=1"))
        .as("%s", printed)
        .isZero();
    assertThat(printed.toString())
        .containsSubsequence(
            "% of weft-tcp, 1",
            "KiB/s: median across to median within", "no throttle: median across to median within");
    assertThat(results().at("/results/0/figures/rate/median").doubleValue()).isBetween(1.0, 2000.0);
  }

  @Test
  void anEmbeddedNodeIsComparedWithAeron() {
    assertThat(run("--workloads=embedded")).as("%s", printed).isZero();

    assertThat(printed.toString()).containsSubsequence("weft-shm", "aeron-ipc");
  }

  @Test
  void aRunningNodeIsMeasuredAndItsPasswordIsNeverShown() throws IOException {
    try (ChildJvm node = NodeProcess.start(List.of())) {
      String url = NodeProcess.awaitUrl(node, "tcp") + "?user=a&password=hunter2";

      assertThat(run("--workloads=latency --rate=100 --url=" + url)).as("%s", printed).isZero();
    }

    assertThat(printed + Files.readString(folder.resolve("results.json")))
        .contains("weft-tcp", "at 100 messages/s")
        .doesNotContain("hunter2");
    assertThat(folder.resolve("latency.svg")).isNotEmptyFile();
  }

  @Test
  void aFailedCellGivesItsCauseAndFailsTheRunButKeepsTheOtherFigures() {
    assertThat(run("--workloads=persistent --url=vm://small?maxMessageSize=1KiB")).isOne();

    assertThat(printed.toString())
        .containsSubsequence("floor", "weft-vm", "FAILED: ", "maxMessageSize");
  }

  @ParameterizedTest
  @CsvSource({
    "--rate=0, --rate must be from 1",
    "--frozen --providers=classic, only Weft's --providers",
    "--url=vm://a --providers=artemis, takes no --providers",
    "--url=vm://a --workloads=idle, start their own node",
    "--url=vm://a --workloads=failover, start their own node",
    "--url-options=callTimeout=soon, callTimeout must be",
    "--url-options=callTimeout=1 --workloads=vm, are not for",
    "--url=tcp://a:hunter2@localhost, before the host",
    "--providers=classic --workloads=scale, not for those providers"
  })
  void optionsThatMakeNoSenseAreRefused(String options, String cause) {
    assertThat(run(options)).isEqualTo(2);

    assertThat(printed.toString()).contains(cause).doesNotContain("hunter2");
  }

  @Test
  void theDefaultRunIsPlannedForLessThanTwentyMinutes() {
    Duration total =
        Plan.of(new Options()).stream()
            .map(cell -> cell.label().schedule().total())
            .reduce(Duration.ZERO, Duration::plus);

    assertThat(total).isLessThan(Duration.ofMinutes(20));
  }

  @Test
  void progressIsOneLineOnATerminalAndALineForEachCellElsewhere() {
    assertThat(progress(false))
        .containsPattern(
            "^\\[1/2, 0:4\\d left] weft-shm: queue stream\\R\\[2/2, 0:2\\d left] weft-tcp");
    assertThat(progress(true)).contains("\r\033[K[2/2").doesNotContain("\n");
  }

  private static String progress(boolean terminal) {
    Options options =
        CommandLine.populateCommand(
            new Options(), "--workloads=stream", "--no-floors", "--providers=weft-shm,weft-tcp");
    ByteArrayOutputStream shown = new ByteArrayOutputStream();
    try (Progress progress = new Progress(new PrintStream(shown), terminal, Plan.of(options))) {
      progress.next();
      progress.next();
    }
    return shown.toString(StandardCharsets.UTF_8);
  }

  private JsonNode results() throws IOException {
    return new ObjectMapper().readTree(folder.resolve("results.json").toFile());
  }

  private int run(String options) {
    List<String> arguments = new ArrayList<>(List.of(options.split(" ", -1)));
    arguments.addAll(
        List.of("--warmup=0", "--duration=1", "--output=" + folder, "--data=" + folder));
    PrintWriter writer = new PrintWriter(printed, true);
    return new CommandLine(new Bench())
        .setOut(writer)
        .setErr(writer)
        .execute(arguments.toArray(String[]::new));
  }
}
