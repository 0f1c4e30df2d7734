package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.engine.SendStream;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("computing")
class LargeTransactionTest {
  private final Lockstep node = new Lockstep();

  /** A small memoryLimit keeps the credit small, so that it runs out just as the heap does. */
  @Test
  void aTransactionThatFillsTheHeapFailsInsteadOfWaitingForItself() throws Exception {
    node.heap = 16 << 20;
    node.start(false, "transactionLimit=1g", "memoryLimit=1m");
    Connection client = node.connect();
    SendStream session = client.session(QUEUE);
    for (int i = 0; i < 500; i++) {
      client.pack(session, QUEUE, false, 0, 400);
    }

    for (int i = 0; i < 20_000; i++) {
      client.pack(session, QUEUE, false, SendFrame.TRANSACTED, 900);
    }

    assertThatThrownBy(
            () -> client.call(new Request.Commit(session.id(), session.nextSequence(), List.of())))
        .hasMessageContaining("no room for more uncommitted sends");
  }
}
