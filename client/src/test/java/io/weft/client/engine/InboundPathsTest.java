package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.path.PathRing;
import io.weft.core.path.PathWriter;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboundPathsTest {
  private static final int MEBIBYTE = 1 << 20;

  private final ByteBuffer ring =
      ByteBuffer.allocateDirect(PathRing.sizeOf(4 * MEBIBYTE)).order(ByteOrder.LITTLE_ENDIAN);
  private final ByteBuffer receipts = ByteBuffer.allocateDirect(PathRing.RECEIPTS_SIZE);
  private final PathWriter writer =
      new PathWriter(new PathRing(ring, receipts), MEBIBYTE, () -> {});
  private InboundPaths paths;

  @BeforeEach
  void open() throws IOException {
    PathEnd end = stub(PathEnd.class, Map.of("ring", ring, "receipts", receipts));
    PathRules rules = new PathRules(MEBIBYTE, MEBIBYTE, false, new byte[0], 0, "");
    paths = new InboundPaths(List.of(new PathOffer(new byte[0], 0, rules)), List.of(end));
    paths.open(0);
  }

  private static <T> T stub(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  private void send() {
    byte[] header = new byte[PathRing.HEADER];
    PathRing.putHeader(header, 0, MEBIBYTE, 0);
    writer.put(0, ByteBuffer.wrap(header));
    writer.publish(1, PathRing.HEADER + MEBIBYTE);
  }

  private void take() {
    assertThat(paths.next(0)).isEqualTo(MEBIBYTE);
    paths.acknowledge(paths.number());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3000, 4096, 7000})
  void aStreamOfAnySpeedHasNoMessageThatWaitsLong(int mebibytesInATick) {
    send();
    for (int tick = 0; tick < 4; tick++) {
      assertThat(paths.tick()).isOne();
      for (int i = 0; i < mebibytesInATick; i++) {
        send();
        take();
      }
    }
  }

  @Test
  void aMessageWaitsUntilItIsTakenWhateverIsTakenBeforeIt() {
    assertThat(paths.tick()).isZero();
    send();
    send();
    assertThat(paths.tick()).isOne();
    take();
    assertThat(paths.tick()).isEqualTo(2);
    take();
    assertThat(paths.tick()).isZero();
  }
}
