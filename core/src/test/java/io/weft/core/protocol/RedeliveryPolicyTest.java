package io.weft.core.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ConnectionUrl;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedeliveryPolicyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      maximumRedeliveries=3                                                       | 1000 1000 1000 1000
      initialRedeliveryDelay=10 redeliveryDelay=70                                | 10 70 70 70
      initialRedeliveryDelay=10 redeliveryDelay=0                                 | 10 0 0 0
      initialRedeliveryDelay=10 useExponentialBackOff=true                        | 10 50 250 1250
      initialRedeliveryDelay=0 redeliveryDelay=3 useExponentialBackOff=true       | 0 3 15 75
      useExponentialBackOff=true backOffMultiplier=2 maximumRedeliveryDelay=3000  | 1000 2000 3000 3000
      """)
  void aConnectionsDelaysAreClassics(String options, String delays) {
    String url =
        "tcp://host?" + ("jms.redeliveryPolicy." + options).replace(" ", "&jms.redeliveryPolicy.");
    RedeliveryPolicy policy =
        RedeliveryPolicy.ofClient(ConnectionUrl.parse(url).settings()).orElseThrow();

    assertThat(IntStream.rangeClosed(1, 4).mapToObj(failures -> "" + policy.delayAfter(failures)))
        .containsExactly(delays.split(" "));
  }

  @Test
  void aPeersNumbersCannotOverflowATime() {
    assertThat(new RedeliveryPolicy(-1, Long.MAX_VALUE, 9, Long.MAX_VALUE, 0, true).delayAfter(500))
        .isEqualTo(Integer.MAX_VALUE);
  }
}
