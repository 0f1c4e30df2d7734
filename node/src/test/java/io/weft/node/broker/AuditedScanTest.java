package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.AuditSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.audit.AuditLog;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the audit log says of an operation that takes several calls, whatever the client does. */
class AuditedScanTest {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");
  private static final NamedQueue SOURCE = new NamedQueue("q", false, "");
  private static final int MESSAGES = 2500;

  @TempDir Path folder;
  private AuditLog log;
  private RawLine line;

  @BeforeEach
  void fillQueue() throws IOException {
    Settings settings = Settings.DEFAULTS.with(AuditSettings.FOLDER, folder.toString());
    log = AuditLog.of(settings);
    PolicyFile policies = new PolicyFile(settings, log);
    line =
        new RawLine(
            new Broker(settings, policies, log, new QueuedHost(), 1, null, null, Partitions.ONE),
            Caller.IN_PROCESS);
    line.call(new Request.Open(1, 60_000, Integer.MAX_VALUE));
    line.call(new Request.OpenSession(0, 1));
    line.call(new Request.Bind(0, QUEUE));
    for (int i = 1; i <= MESSAGES; i++) {
      line.send(new MessageWriter(new Encoder(0), BodyType.NONE, QUEUE).id(1, i).body().toArray());
    }
  }

  private List<String> changes() throws IOException {
    log.start();
    log.flush();
    return Files.readAllLines(folder.resolve("changes.jsonl"));
  }

  private void proceedToEnd() {
    Reply.Progress progress;
    do {
      progress = (Reply.Progress) line.call(new Request.Proceed());
    } while (!progress.isOver());
  }

  @Test
  void aPurgeOfManySlicesHasOneLineForItsStartAndOneForItsEnd() throws IOException {
    line.call(new Request.Purge(SOURCE, "", Long.MAX_VALUE));
    proceedToEnd();

    assertThat(changes())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"purge\"", "\"started\""),
            last -> assertThat(last).contains("\"done\"", "\"messages\":" + MESSAGES));
  }

  @Test
  void aPurgeThatItsClientLeavesSaysHowFarItCame() throws IOException {
    line.call(new Request.Purge(SOURCE, "", Long.MAX_VALUE));
    long taken = ((Reply.Progress) line.call(new Request.Proceed())).taken();
    line.call(new Request.Goodbye());

    assertThat(taken).isLessThan(MESSAGES);
    assertThat(changes())
        .hasSize(2)
        .last()
        .asString()
        .contains("\"unfinished\"", "\"messages\":" + taken);
  }

  @Test
  void proceedingAfterAFailedFirstCallIsRecordedToo() throws IOException {
    line.call(new Request.Consume(0, QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
    assertThat(line.call(new Request.Delete(SOURCE))).isInstanceOf(Reply.Failed.class);
    line.call(new Request.Detach(0, 0));
    line.call(new Request.Release(0));
    proceedToEnd();

    assertThat(changes())
        .last()
        .asString()
        .contains("\"delete\"", "\"done\"", "\"messages\":" + MESSAGES);
  }
}
