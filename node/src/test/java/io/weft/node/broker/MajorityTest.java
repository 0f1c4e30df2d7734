package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageWriter;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.Request.CutBackup.Step;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.audit.AuditLog;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.Journal;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import io.weft.node.store.EntryOutliner;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import org.junit.jupiter.api.Test;

/** What a leader does while its group has not answered, and what must wait for that answer. */
class MajorityTest {
  private static final Address QUEUE = new Address(Address.Kind.QUEUE, "q");

  private final ArrayDeque<Runnable> awaitingMajority = new ArrayDeque<>();
  private final QueuedHost jobs = new QueuedHost();
  private final Broker broker;
  private long origins;

  MajorityTest() throws IOException {
    EntryStore.Source journal =
        Journal.on(new SimulatedDisk(1, 1 << 24), Settings.DEFAULTS, new EntryOutliner());
    broker =
        new Broker(
            Settings.DEFAULTS,
            new PolicyFile(Settings.DEFAULTS, AuditLog.NONE),
            AuditLog.NONE,
            jobs,
            1,
            (host, replay) -> withoutSyncs(journal.open(host, replay)),
            proxy(
                ReplicaGroup.class,
                (self, method, arguments) ->
                    method.getName().equals("smallestHeap") ? (Object) Long.MAX_VALUE : false),
            Partitions.ONE);
  }

  private EntryStore withoutSyncs(EntryStore journal) {
    return proxy(
        EntryStore.class,
        (self, method, arguments) ->
            method.getName().equals("whenSynced")
                ? (Object) awaitingMajority.add((Runnable) arguments[0])
                : method.invoke(journal, arguments));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Has the group answer, and returns the node's last reply on this line after that. */
  private Reply hearMajority(RawLine line) {
    while (!awaitingMajority.isEmpty()) {
      awaitingMajority.remove().run();
    }
    return line.turn();
  }

  private RawLine connect() {
    RawLine line = new RawLine(broker, Caller.IN_PROCESS);
    assertThat(line.call(new Request.Open(++origins, 60_000, Integer.MAX_VALUE)))
        .isInstanceOf(Reply.Opened.class);
    line.call(new Request.OpenSession(0, origins));
    line.call(new Request.Bind(0, QUEUE));
    return line;
  }

  private static byte[] message(long sequence, boolean isPersistent) {
    return new MessageWriter(new Encoder(0), BodyType.NONE, QUEUE)
        .persistent(isPersistent)
        .id(1, sequence)
        .body()
        .toArray();
  }

  @Test
  void aConnectionThatSendsNothingDurableOpensAndClosesWithoutAMajority() {
    RawLine line = connect();
    line.send(message(1, false));

    assertThat(line.call(new Request.Resume(0))).isEqualTo(new Reply.LastSequence(1));
    assertThat(line.call(new Request.CloseSession(0))).isEqualTo(Reply.DONE);
    assertThat(line.call(new Request.Goodbye())).isEqualTo(Reply.DONE);
    assertThat(awaitingMajority).isEmpty();
  }

  @Test
  void aSessionLearnsOfADurableSendOnlyFromAMajority() {
    RawLine line = connect();
    line.send(message(1, false));
    line.send(message(2, true));
    line.send(message(3, false));

    assertThat(line.call(new Request.Resume(0))).isNull();
    assertThat(hearMajority(line)).isEqualTo(new Reply.LastSequence(3));
  }

  /** Its commit may have reached a later leader, of which this one knows nothing. */
  @Test
  void aSessionOnANewLinkLearnsWhatBecameOfItsEarlierSendsOnlyFromAMajority() {
    RawLine line = connect();

    assertThat(line.call(new Request.Resume(0))).isNull();
    assertThat(hearMajority(line)).isEqualTo(new Reply.LastSequence(0));
  }

  @Test
  void aClientIdIsGivenOrRefusedOnlyWithAMajority() {
    RawLine first = connect();
    assertThat(first.call(new Request.ClaimClientId("me"))).isNull();
    assertThat(hearMajority(first)).isEqualTo(Reply.DONE);

    RawLine second = connect();
    assertThat(second.call(new Request.ClaimClientId("me"))).isNull();
    assertThat(hearMajority(second)).isInstanceOf(Reply.Failed.class);
  }

  @Test
  void aConnectionReadsAQueueOnlyOnceAMajorityHasAnswered() {
    RawLine line = connect();
    line.send(message(1, false));
    line.call(new Request.Consume(0, QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
    AckFrame.write(line.writer, 0, 0, 1 << 20);

    assertThat(line.call(new Request.Drain(0))).isNull();
    assertThat(line.deliveries).isZero();
    assertThat(hearMajority(line)).isEqualTo(Reply.DONE);
    assertThat(line.deliveries).isEqualTo(1);

    line.call(new Request.Consume(1, QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
    assertThat(line.call(new Request.Drain(1))).as("a later consumer").isEqualTo(Reply.DONE);
    assertThat(line.call(new Request.Goodbye())).as("with acknowledgements to keep").isNull();
    assertThat(hearMajority(line)).isEqualTo(Reply.DONE);
  }

  @Test
  void aBackupsCutCountsOnlyIfAMajorityAnswersAfterItsCopyWasOpened() throws IOException {
    RawLine line = connect();
    line.call(new Request.CutBackup(Step.HOLD));
    assertThat(hearMajority(line)).isInstanceOf(Reply.BackupCut.class);
    line.call(new Request.CutBackup(Step.OPEN));
    jobs.runAll();
    assertThat(line.turn()).isInstanceOf(Reply.BackupCut.class);

    assertThat(line.call(new Request.CutBackup(Step.RELEASE))).isNull();
    assertThat(hearMajority(line)).isInstanceOf(Reply.BackupCut.class);
  }
}
