package io.weft.core.selector;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageView;
import io.weft.core.message.MessageWriter;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  /** Too few for the optimising compiler, whose escape analysis could hide a box. */
  private static final int ROUNDS = 500;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s = 'text' AND wide <> s AND s IN ('a', 'text') AND wide LIKE '_u%o'",
        "i * 1000 + l > 70000 AND -d / 3 < f AND i BETWEEN 1000 AND l AND none IS NULL AND p",
        "JMSCorrelationID LIKE '_d' AND JMSType = 'type' AND JMSMessageID LIKE 'ID:%-5000'",
        "JMSTimestamp = 5000 AND JMSDeliveryMode <> 'PERSISTENT' AND JMSXDeliveryCount = 1000"
      })
  void matchingAllocatesNothing(String text) throws SelectorException {
    MessageSelector selector = MessageSelector.compile(text);
    MessageView message = message();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    boolean matched = selector.matches(message, 1000);

    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < ROUNDS; i++) {
      matched &= selector.matches(message, 1000);
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    assertThat(matched).isTrue();
    assertThat(allocated / ROUNDS).as("bytes for each message").isLessThan(8);
  }

  private static MessageView message() {
    Address queue = new Address(Address.Kind.QUEUE, "q");
    byte[] correlationId = "éd".getBytes(StandardCharsets.UTF_8);
    MessageWriter writer =
        new MessageWriter(new Encoder(0), BodyType.NONE, queue, null, correlationId, "type")
            .timestamp(5000)
            .id(1, 5000);
    Map.of("s", "text", "wide", "€uro", "i", 1234, "l", 1L << 40, "f", 1.5f, "d", 2.5, "p", true)
        .forEach(writer::property);
    byte[] bytes = writer.body().toArray();
    return new MessageView().wrap(bytes, 0, bytes.length);
  }
}
