package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Decoder;
import io.weft.core.protocol.BranchId;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.store.Entry;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every version must open {@code journal-format-1.zip}, so that file never changes. {@link #main}
 * shows how it was made, and is the pattern for a later format's.
 */
class FormatOneTest extends DurableFixture {
  private static final BranchId XID = new BranchId(7, "0102", "03");
  private static final long CENTURY_MILLIS = TimeUnit.DAYS.toMillis(36_500);

  /**
   * Writes a journal with a real node, kills the node, and zips its files into the named archive.
   */
  public static void main(String[] archive) throws Exception {
    Path folder = Files.createTempDirectory("weft-format");
    try (KillableNode node =
        new KillableNode(folder, List.of(), "--segment-size=64k", "--disk-limit=4m")) {
      node.start();
      try (XAConnection connection =
          new WeftConnectionFactory(
                  node.url("tcp") + "?clientID=owner&reconnectAttempts=0&blockOnAcknowledge=true")
              .createXAConnection()) {
        connection.start();
        writeOldEntries(connection);
        eventually()
            .until(
                () -> {
                  churn(connection);
                  return Stream.of(node.data().toFile().list())
                      .anyMatch(name -> name.endsWith(".pack"));
                });
        writeNewEntries(connection);
        node.kill();
      }
      try (FileSystem zip =
          FileSystems.newFileSystem(Path.of(archive[0]), Map.of("create", true))) {
        copyFiles(node.data(), zip.getPath("/"));
      }
    }
    Folders.delete(folder);
  }

  private static void writeOldEntries(Connection connection) throws JMSException {
    Session session = connection.createSession();
    MapMessage message = session.createMapMessage();
    message.setDouble("price", 2.5);
    message.setString("name", "Grüße");
    message.setIntProperty("size", 7);
    message.setJMSCorrelationID("question");
    message.setJMSReplyTo(queue("replies"));
    session.createProducer(queue("rich")).send(message, DeliveryMode.PERSISTENT, 8, CENTURY_MILLIS);
    MessageProducer delayed = session.createProducer(queue("delayed"));
    delayed.setDeliveryDelay(CENTURY_MILLIS);
    delayed.send(session.createTextMessage("not yet"));
    sendWith(session, queue("once"), "first", "_AMQ_DUPL_ID", "1");
    sendWith(session, queue("prices?last-value-key=symbol"), "gold 1", "symbol", "gold");
    send(session, QUEUE, "acknowledged", "seen");

    session.createDurableConsumer(TOPIC, "red", "colour = 'red'", false).close();
    try (MessageConsumer all = session.createSharedDurableConsumer(TOPIC, "all")) {
      sendWith(session, TOPIC, "1", "colour", "red");
      next(all);
    }
    sendWith(session, TOPIC, "2", "colour", "red");
  }

  private static void churn(Connection connection) throws JMSException {
    try (Session session = connection.createSession()) {
      send(session, queue("churn"), "x".repeat(30_000));
      next(session.createConsumer(queue("churn")));
    }
  }

  private static void writeNewEntries(XAConnection connection) throws Exception {
    Session session = connection.createSession();
    send(session, queue("failed"), "twice");
    for (int i = 0; i < 2; i++) {
      try (Session failing = connection.createSession(Session.CLIENT_ACKNOWLEDGE)) {
        next(failing.createConsumer(queue("failed")));
      }
    }
    MessageConsumer consumer =
        connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE);
    next(consumer).acknowledge();
    next(consumer);

    send(session, queue("taken"), "in doubt");
    XASession branch = connection.createXASession();
    branch.getXAResource().start(XID, XAResource.TMNOFLAGS);
    next(branch.createConsumer(queue("taken")));
    send(branch, queue("staged"), "in doubt");
    branch.getXAResource().end(XID, XAResource.TMSUCCESS);
    branch.getXAResource().prepare(XID);
  }

  @BeforeEach
  void unpack() throws Exception {
    unpack("journal-format-1.zip");
  }

  @Test
  void itHoldsEveryKindOfFileAndEntry() throws Exception {
    assertThat(data())
        .isDirectoryContaining("glob:**.pack")
        .isDirectoryContaining("glob:**.log")
        .isDirectoryContaining("glob:**.checkpoint");
    Set<String> kinds = new HashSet<>();

    Journal.open(
            FileDisk.open(data()),
            4 << 20,
            64 << 10,
            (id, holds, isHeld, bytes, offset, length) -> {
              Decoder in = new Decoder(bytes, offset, length);
              kinds.add(
                  in.getByte() == 0 ? "message" : Entry.CODEC.read(in).getClass().getSimpleName());
            })
        .close();

    assertThat(kinds)
        .containsExactlyInAnyOrder(
            "message",
            "QueueDefined",
            "SubscriptionDefined",
            "LastValueKey",
            "Exposure",
            "Failures",
            "SessionMark",
            "DuplicateId",
            "Staged",
            "Prepared");
  }

  static Stream<Arguments> laterKinds() {
    String one = "0100000000000000";
    String two = "0200000000000000";
    String fortyTwo = "2a00000000000000";
    return Stream.of(
        Arguments.of("09" + fortyTwo + "07616e6e", new Entry.OwnedBy(42, "ann")),
        Arguments.of("0a" + one + two, new Entry.DeadLetterId(1, 2)),
        Arguments.of("0b" + one + two + fortyTwo, new Entry.SessionLost(1, 2, 42)),
        Arguments.of("0c" + fortyTwo, new Entry.SessionsForgotten(42)),
        Arguments.of(
            "0d" + "07000000" + "0930313032" + "053033" + "01",
            new Entry.Heuristic(new Entry.StoredXid(XID), true)));
  }

  @ParameterizedTest
  @MethodSource("laterKinds")
  void aKindThatTheArchiveLacksKeepsItsBytes(String stored, Entry entry) {
    assertThat(Entry.CODEC.read(new Decoder(HexFormat.of().parseHex(stored)))).isEqualTo(entry);
  }

  @Test
  void aMessageHasAllItsParts() throws Exception {
    start();

    MapMessage message = (MapMessage) next(session().createConsumer(queue("rich")));

    assertThat(message.getDouble("price")).isEqualTo(2.5);
    assertThat(message.getString("name")).isEqualTo("Grüße");
    assertThat(message.getIntProperty("size")).isEqualTo(7);
    assertThat(message.getJMSCorrelationID()).isEqualTo("question");
    assertThat(message.getJMSReplyTo()).isEqualTo(queue("replies"));
    assertThat(message.getJMSPriority()).isEqualTo(8);
    assertThat(message.getJMSExpiration() - message.getJMSTimestamp()).isEqualTo(CENTURY_MILLIS);
  }

  @Test
  void itsQueuesAndSubscriptionsAreAsTheyWere() throws Exception {
    start();
    Session session = connect(url(), "clientID=owner").createSession();
    sendWith(session, queue("once"), "again", "_AMQ_DUPL_ID", "1");
    sendWith(session, TOPIC, "3", "colour", "blue");
    assertThat(browse(queue("prices"), null)).containsExactly("gold 1");
    sendWith(session, queue("prices"), "gold 2", "symbol", "gold");

    assertThat(drain(QUEUE)).containsExactly("seen*");
    assertThat(drain(queue("once"))).containsExactly("first");
    assertThat(drain(queue("prices"))).containsExactly("gold 2");
    assertThat(drain(queue("delayed"))).isEmpty();
    assertThat(drain(queue("churn"))).isEmpty();
    assertThat(next(session.createConsumer(queue("failed"))).getIntProperty("JMSXDeliveryCount"))
        .isEqualTo(3);
    assertThat(drain(session.createDurableConsumer(TOPIC, "red", "colour = 'red'", false)))
        .containsExactly("1", "2");
    assertThat(drain(session.createSharedDurableConsumer(TOPIC, "all"))).containsExactly("2", "3");
  }

  @ParameterizedTest
  @CsvSource({"true, staged, taken", "false, taken, staged"})
  void itsPreparedTransactionCanBeSettledEitherWay(boolean commit, String filled, String empty)
      throws Exception {
    start();
    XAResource resource =
        own(factory(url()).createXAConnection()).createXASession().getXAResource();
    assertThat(Stream.of(resource.recover(XAResource.TMSTARTRSCAN)).map(BranchId::of))
        .containsExactly(XID);
    assertThat(drain(queue(filled))).isEmpty();

    if (commit) {
      resource.commit(XID, false);
    } else {
      resource.rollback(XID);
    }

    assertThat(browse(queue(filled), null)).containsExactly("in doubt");
    assertThat(drain(queue(empty))).isEmpty();
  }
}
