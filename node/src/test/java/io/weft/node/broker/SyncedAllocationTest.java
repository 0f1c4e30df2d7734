package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.journal.FileDisk;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncedAllocationTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");
  private static final int BATCH = 1000;

  @TempDir Path folder;

  @Test
  void persistentMessagesThatShareASyncAllocateNothingEach() throws IOException {
    QueuedHost host = new QueuedHost();
    Broker broker = new Broker(Settings.DEFAULTS, host, 1, FileDisk.open(folder));
    RawLine line = new RawLine(broker, Caller.IN_PROCESS);
    line.call(new Request.Open(1, 60_000, Integer.MAX_VALUE));
    line.call(new Request.OpenSession(0, 1));
    line.call(new Request.Bind(0, QUEUE));
    line.call(new Request.Consume(0, QUEUE, "", ConsumeMode.AT_LEAST_ONCE));

    long least = Long.MAX_VALUE;
    for (long sent = 0; sent < 10 * BATCH; ) {
      AckFrame.write(line.writer, 0, sent, 1 << 20);
      for (int i = 0; i < BATCH; i++) {
        line.pack(
            new MessageWriter(new Encoder(0), BodyType.NONE, QUEUE)
                .persistent(true)
                .id(1, ++sent)
                .body()
                .toArray());
      }
      long before = THREADS.getCurrentThreadAllocatedBytes();
      do {
        line.turn();
      } while (host.runOne());
      least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
      assertThat(line.deliveries).isEqualTo(sent);
    }
    broker.close();

    assertThat(least).as("bytes for %d messages; an object takes 16", BATCH).isLessThan(8L * BATCH);
  }
}
