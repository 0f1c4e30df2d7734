package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.Request.CutBackup.Step;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.store.Store;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** One partition's steps towards a backup of several. */
class BackupCutTest {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");

  private final QueuedHost host = new QueuedHost();
  private final Broker broker;
  private final RawLine sender;
  private final RawLine backup;
  private long sequence;

  BackupCutTest() throws IOException {
    broker = new Broker(Settings.DEFAULTS, host, 1, new SimulatedDisk(1, 1 << 26));
    sender = connect(1);
    backup = connect(2);
    sender.call(new Request.OpenSession(0, 1));
    sender.call(new Request.Bind(0, QUEUE));
  }

  private RawLine connect(long origin) {
    RawLine line = new RawLine(broker, Caller.IN_PROCESS);
    line.call(new Request.Open(origin, 60_000, Integer.MAX_VALUE));
    return line;
  }

  /** Lets the disk do all that it is given, and returns the line's last reply, or null. */
  private Reply settle(RawLine line) throws IOException {
    do {
      broker.endTurn();
    } while (host.runOne());
    return line.turn();
  }

  private Reply call(RawLine line, Request request) throws IOException {
    Reply atOnce = line.call(request);
    return atOnce != null ? atOnce : settle(line);
  }

  private Reply take(Step step) throws IOException {
    return call(backup, new Request.CutBackup(step));
  }

  /** Returns null if the message is not confirmed. */
  private Reply store(String text) throws IOException {
    byte[] body = text.getBytes(StandardCharsets.US_ASCII);
    sender.send(
        new MessageWriter(new Encoder(0), BodyType.BYTES, QUEUE)
            .persistent(true)
            .id(1, ++sequence)
            .body()
            .putRaw(body, 0, body.length)
            .toArray());
    return call(sender, new Request.Sync());
  }

  private String readCopy() throws IOException {
    StringBuilder copy = new StringBuilder();
    Reply.BackupPart part;
    do {
      part = (Reply.BackupPart) call(backup, new Request.ReadBackup(copy.length()));
      copy.append(new String(part.bytes(), StandardCharsets.ISO_8859_1));
    } while (copy.length() < part.total());
    return copy.toString();
  }

  @Test
  void whatComesDuringTheHoldIsNeitherConfirmedNorCopied() throws IOException {
    assertThat(store("before")).isEqualTo(Reply.DONE);
    assertThat(take(Step.HOLD)).isInstanceOf(Reply.BackupCut.class);

    assertThat(store("during")).isNull();
    assertThat(take(Step.OPEN)).isInstanceOf(Reply.BackupCut.class);
    assertThat(settle(sender)).isNull();
    assertThat(take(Step.RELEASE)).isInstanceOf(Reply.BackupCut.class);

    assertThat(settle(sender)).isEqualTo(Reply.DONE);
    assertThat(readCopy()).contains("before").doesNotContain("during");
  }

  @Test
  void aHoldEndsByItselfAndThenGivesNoCopy() throws IOException {
    take(Step.HOLD);
    assertThat(store("during")).isNull();

    for (int i = 0; i < Store.PAUSE_TICKS; i++) {
      broker.tick();
    }

    assertThat(settle(sender)).isEqualTo(Reply.DONE);
    assertThat(((Reply.Failed) take(Step.OPEN)).reason()).contains("within 5 seconds");
    assertThat(take(Step.RELEASE)).isInstanceOf(Reply.Failed.class);
  }

  @Test
  void aHoldKeepsASecondBackupOutAndEndsWithItsConnection() throws IOException {
    RawLine second = connect(3);
    take(Step.HOLD);
    assertThat(((Reply.Failed) call(second, new Request.CutBackup(Step.HOLD))).reason())
        .contains("Another backup");
    assertThat(store("during")).isNull();

    backup.call(new Request.Goodbye());

    assertThat(settle(sender)).isEqualTo(Reply.DONE);
    assertThat(call(second, new Request.CutBackup(Step.HOLD))).isInstanceOf(Reply.BackupCut.class);
  }

  /** So a client whose link has gone to a new leader cannot go on there. */
  @Test
  void aStepIsRefusedWithoutTheOneBeforeIt() throws IOException {
    assertThat(take(Step.OPEN)).isInstanceOf(Reply.Failed.class);
    take(Step.HOLD);
    assertThat(take(Step.RELEASE)).isInstanceOf(Reply.Failed.class);
  }
}
