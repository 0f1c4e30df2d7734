package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a durable node, a party to transactions and an onlooker. */
abstract class XaFixture {
  static final Queue IN = TestNode.queue("in");
  static final Queue OUT = TestNode.queue("out");
  static final Topic TOPIC = TestNode.topic("prices");
  static final Xid XID = xid("first");
  static final Xid OTHER = xid("second");

  @TempDir Path data;
  TestNode node;
  Party party;

  /** Has a connection of its own, and works outside transactions unless a test says otherwise. */
  Party onlooker;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  static Xid xid(String name) {
    return new BranchId(7, HexFormat.of().formatHex(name.getBytes(StandardCharsets.UTF_8)), "01");
  }

  String scheme() {
    return "tcp";
  }

  @BeforeEach
  void open() throws Exception {
    startNode();
  }

  @AfterEach
  final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private void startNode(String... settings) throws Exception {
    String[] all =
        Stream.concat(Stream.of("data=" + data), Stream.of(settings)).toArray(String[]::new);
    node = closing(TestNode.start(scheme(), all));
    party = connect();
    onlooker = connect();
  }

  /** Closes everything, and starts another node on the same folder, with new parties. */
  final void restart(String... settings) throws Exception {
    closeAll();
    startNode(settings);
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  final Party connect(String... options) throws JMSException {
    return new Party(closing(node.factory(options).createXAConnection()));
  }

  /** Has a party take "a" from {@link #IN}, where "b" waits too, and send "A" to {@link #OUT}. */
  final void work(Party worker) throws Exception {
    onlooker.send(IN, "a", "b");
    worker.start(XID);
    try (MessageConsumer consumer = worker.session.createConsumer(IN)) {
      assertThat(Party.receive(consumer)).isEqualTo("a#1");
    }
    worker.send(OUT, "A");
  }

  /** Does what {@code weft xa commit} and {@code weft xa rollback} do. */
  final void settleByHand(Xid xid, boolean commit) throws IOException {
    try (RawPeer operator = new RawPeer(node.url())) {
      assertThat(operator.call(new Request.XaDecide(BranchId.of(xid), commit)))
          .isEqualTo(Reply.DONE);
    }
  }

  /** How "b" is delivered, which the worker fetched ahead and never saw. */
  String bystander() {
    return "b#1";
  }

  final void assertCommitted() throws Exception {
    assertThat(onlooker.drain(IN)).containsExactly(bystander());
    assertThat(onlooker.drain(OUT)).containsExactly("A#1");
    assertThat(onlooker.inDoubt()).isEmpty();
  }

  final void assertRolledBack() throws Exception {
    assertThat(onlooker.drain(IN)).containsExactly("a#2", bystander());
    assertThat(onlooker.drain(OUT)).isEmpty();
    assertThat(onlooker.inDoubt()).isEmpty();
  }

  /** Takes nothing, so that the outcome can still be checked. */
  final void assertUndecided() throws Exception {
    assertThat(onlooker.browse(IN)).containsExactly("b");
    assertThat(onlooker.browse(OUT)).isEmpty();
  }

  static void assertFails(int code, ThrowingCallable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThat(catchThrowable(calls[i]))
          .as("what call %d threw", i + 1)
          .isInstanceOfSatisfying(
              XAException.class, e -> assertThat(e.errorCode).as(e.getMessage()).isEqualTo(code));
    }
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .until(condition);
  }
}
