package io.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.rdma.link.LinkFacts;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs scripts that print what perftest's programs do. */
@DisabledOnOs(OS.WINDOWS)
class PerftestTest {
  private static final long PATIENT_MILLIS = 30_000;
  private static final String TABLE =
      """
      echo "${0##*/} $*" >>"${0%/*}/calls"
      while [ "$1" != -s ]; do shift; done
      case $0 in
        *lat) echo " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] t_stdev[usec]"
              echo " $2    1000          1.10           9.00         1.25     	       1.31        	0.40" ;;
        *bw)  echo " #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]"
              echo " $2       1000           80.00              76.29  		   0.500000" ;;
      esac
      """;
  private static final String REJECTED = "echo \"Couldn't connect to 127.0.0.1:18515\"; exit 1";

  private final List<Perftest.Result> results = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void halfTripsAreDoubledAndTheLinksDeviceAndClassAreUsed() throws Exception {
    install(TABLE);

    perftest(PATIENT_MILLIS).run(results::add);

    assertThat(results)
        .hasSize(8)
        .contains(
            new Perftest.Result(Perftest.Verb.SEND, 1 << 20, 2.5, 500_000),
            new Perftest.Result(Perftest.Verb.READ, 4096, 1.25, 500_000));
    assertThat(calls().get(0))
        .isEqualTo("ib_send_lat -F -n 1000 --tclass=104 -s 16 -d card0 -i 2 127.0.0.1");
  }

  @Test
  void thePrintedServersMatchTheClientsOneByOne() throws Exception {
    install(TABLE);
    Perftest perftest = perftest(PATIENT_MILLIS);
    perftest.run(results::add);
    List<String> clients = calls().stream().map(call -> call.replaceFirst(" -d .*", "")).toList();
    Files.delete(folder.resolve("calls"));

    ProcessBuilder shell =
        new ProcessBuilder("/bin/sh", "-c", String.join("\n", perftest.serverCommands()));
    shell.environment().put("PATH", folder.toString());
    assertThat(shell.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor()).isZero();

    assertThat(calls()).isEqualTo(clients);
  }

  @Test
  void aServerThatStartsLateIsWaitedFor() throws Exception {
    install("[ -e \"$0.tried\" ] || { : >\"$0.tried\"; " + REJECTED + "; }\n" + TABLE);

    perftest(PATIENT_MILLIS).run(results::add);

    assertThat(results).hasSize(8);
  }

  @Test
  void aMissingServerAndAHangEndAtTheTimeLimit() throws Exception {
    for (String script : List.of(REJECTED, "exec sleep 600")) {
      install(script);

      assertThatThrownBy(() -> perftest(300).run(results::add))
          .hasMessageContainingAll("ib_send_lat -s 16", "within 300 ms");
    }
  }

  @Test
  void anotherFailureIsQuoted() throws Exception {
    install("echo \"Couldn't allocate MR\" >&2; exit 1");

    assertThatThrownBy(() -> perftest(PATIENT_MILLIS).run(results::add))
        .hasMessageContaining("Couldn't allocate MR");
  }

  @Test
  void itIsInstalledOnlyIfItIsOnThePath() throws Exception {
    assertThat(perftest(1).isInstalled()).isFalse();
    install(TABLE);
    assertThat(perftest(1).isInstalled()).isTrue();
  }

  private Perftest perftest(long limitMillis) {
    InetAddress here = InetAddress.getLoopbackAddress();
    LinkFacts link = new LinkFacts("card0", 2, here, here, 4096, 104, 1000, 256, 16);
    return new Perftest(new HostInventory(folder), link, folder.toString(), limitMillis);
  }

  private void install(String script) throws IOException {
    for (String name : List.of("ib_send_lat", "ib_send_bw", "ib_read_lat", "ib_read_bw")) {
      Path program = Files.writeString(folder.resolve(name), "#!/bin/sh\n" + script);
      assertThat(program.toFile().setExecutable(true)).isTrue();
    }
  }

  private List<String> calls() throws IOException {
    return Files.readAllLines(folder.resolve("calls"));
  }
}
