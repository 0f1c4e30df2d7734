package io.weft.node.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.Request;
import io.weft.core.ring.LogRecord;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.FakeLink;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.turn.DeliverySink;
import io.weft.node.turn.QueuedHost;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicLogTest {
  private static final Address TOPIC = new Address(Address.Kind.TOPIC, "t");
  private static final int RING = 4096;
  private static final int RECORD = 256;

  private final QueuedHost host = new QueuedHost();
  private final List<Object> told = new ArrayList<>();
  private final TopicLogs logs;

  TopicLogTest(@TempDir Path folder) {
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.DATA, folder.toString())
            .with(NodeSettings.RING_SIZE, "" + RING);
    logs =
        new TopicLogs(
            new Scheduler(host),
            new MemoryAccount(1 << 30, MemoryAccount.Storage.NONE),
            settings,
            0);
  }

  /**
   * Its sink notes each call's first argument. No turn ends here, so all calls are notifications.
   */
  private SubscriberCursor subscribe(TopicLog log) {
    Object sink =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DeliverySink.class},
            (proxy, method, arguments) -> told.add(arguments[0]));
    return new SubscriberCursor(
        new Request.Subscribe(0, TOPIC, 0, 0),
        log,
        new SubscriberCursor.Client(1, "", new FakeLink(), (DeliverySink) sink));
  }

  private static void append(TopicLog log, int records) {
    byte[] message = Arrays.copyOf(MessageWriter.blank(TOPIC), RECORD - LogRecord.HEADER);
    for (int i = 0; i < records; i++) {
      log.append(message, 0, message.length, 0, 1);
    }
  }

  @Test
  void theOverflowKeepsOnlyThePagesThatASubscriberStillNeeds() {
    TopicLog log = logs.open(TOPIC);
    SubscriberCursor ahead = subscribe(log);
    SubscriberCursor behind = subscribe(log);
    append(log, 3 * RING / RECORD);

    ahead.fetch(RING + RECORD, 0, 0);
    assertThat(log.overflow.start()).isZero();

    behind.close();
    assertThat(log.overflow.start()).isEqualTo(RING);

    ahead.fetch(log.tail(), 0, 0);
    assertThat(log.overflow.isEmpty()).isTrue();
  }

  @Test
  void aPageThatCannotBeWrittenCutsOffOnlyTheSubscribersThatNeedIt() {
    TopicLog log = logs.open(TOPIC);
    SubscriberCursor within = subscribe(log);
    SubscriberCursor past = subscribe(log);
    append(log, RING / RECORD + 1);
    within.fetch(log.pageSize - RECORD, 0, 0);
    past.fetch(log.pageSize, 0, 0);

    host.failOne(new IOException("No space left"));

    assertThat(log.readers()).containsExactly(past);
    assertThat(told).singleElement().asString().contains("written to disk", "No space left");
    assertThat(logs.file.reservedBytes()).isZero();
  }
}
