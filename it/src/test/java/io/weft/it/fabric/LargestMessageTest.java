package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.metric.ProcessMetric;
import io.weft.it.TestNode;
import jakarta.jms.Connection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rdma")
class LargestMessageTest {
  /** The default limit, less room for the headers. */
  private static final int SIZE = (64 << 20) - 1024;

  @Test
  void theLargestMessageGoesThroughAQueueByReadBothWays() throws Exception {
    long before = ProcessMetric.LARGE_BYTES_READ.get();
    try (TestNode node = TestNode.start("rdma");
        Connection connection = node.factory("sendTimeout=120000").createConnection()) {
      connection.start();

      PinnedMemoryTest.assertCarriesLarge(connection.createSession(), SIZE);
    }

    assertThat(ProcessMetric.LARGE_BYTES_READ.get() - before).isGreaterThanOrEqualTo(2L * SIZE);
  }
}
