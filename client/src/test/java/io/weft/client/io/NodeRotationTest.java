package io.weft.client.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class NodeRotationTest {
  private static NodeRotation rotation(String url, long seed) {
    ConnectionUrl parsed = ConnectionUrl.parse(url);
    NodeRotation rotation = new NodeRotation(parsed.endpoints());
    rotation.begin(parsed.settings(), seed);
    return rotation;
  }

  @Test
  void processesSpreadEvenlyOverNodesWhoseAddressesAreAlike() {
    Map<Endpoint, Long> starts =
        LongStream.range(0, 3000)
            .mapToObj(
                seed ->
                    rotation("(tcp://n1:1,tcp://n1:2,tcp://n2:1)?randomize=true", seed << 20)
                        .current())
            .collect(Collectors.groupingBy(each -> each, Collectors.counting()));

    assertThat(starts.values()).hasSize(3).allMatch(count -> count > 900);
  }

  @Test
  void oneProcessStartsAtTheSameNodeHoweverTheListIsWritten() {
    for (long seed = 0; seed < 100; seed++) {
      assertThat(rotation("(tcp://a,tcp://b,tcp://c)?randomize=true", seed).current().host())
          .isEqualTo(
              rotation("(weft://c,weft://b,weft://a)?randomize=true", seed).current().host());
    }
  }

  @Test
  void leadersAreRememberedByPartition() {
    ConnectionUrl url = ConnectionUrl.parse("(tcp://of-first,tcp://of-second)");
    NodeRotation finder = new NodeRotation(url.endpoints());
    finder.seek(1);
    finder.advance();
    finder.rememberLeader();

    for (int partition = 0; partition < 2; partition++) {
      NodeRotation next = new NodeRotation(url.endpoints());
      next.seek(partition);
      next.begin(url.settings(), 0);
      assertThat(next.current()).isEqualTo(url.endpoints().get(partition));
    }
  }

  @Test
  void aNewConnectionStartsWhereTheGroupsLeaderWasLastFound() {
    String url = "(tcp://dead,tcp://leader,tcp://follower)";
    NodeRotation first = rotation(url, 1);
    first.advance();

    first.rememberLeader();

    assertThat(rotation(url, 1).current().host()).isEqualTo("leader");
  }

  @Test
  void aLaterRoundGoesOnWhereTheLastEnded() {
    NodeRotation rotation = rotation("(tcp://a,tcp://b)", 1);
    Endpoint first = rotation.current();
    rotation.advance();

    rotation.begin(Settings.DEFAULTS, 1);

    assertThat(rotation.current()).isNotEqualTo(first);
  }

  @Test
  void withoutRandomizeTheOrderIsTheLists() {
    for (long seed = 0; seed < 100; seed++) {
      NodeRotation rotation = rotation("(tcp://a,tcp://b,tcp://c)", seed);
      for (String host : List.of("a", "b", "c", "a")) {
        assertThat(rotation.current().host()).isEqualTo(host);
        rotation.advance();
      }
    }
  }

  @Test
  void afterALostLinkItsNodeComesFirstAndThenTheListFromItsStart() {
    NodeRotation rotation = rotation("(tcp://a,tcp://b,tcp://c)", 1);
    rotation.advance();

    rotation.preferCurrent();

    for (String host : List.of("b", "a", "c", "b", "a", "c")) {
      assertThat(rotation.current().host()).isEqualTo(host);
      rotation.advance();
    }
  }
}
