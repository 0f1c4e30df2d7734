package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Takes backups while numbers flow through two queues in transactions, and files come and go. In
 * any one moment of that history the queues together hold an unbroken run of numbers.
 */
@Tag("waiting")
class LiveBackupTest extends GroupFixture {
  private static final Queue SECOND = TestNode.queue("second");
  private static final int BACKLOG = 300;
  private static final String PADDING = "x".repeat(4000);

  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger consumed = new AtomicInteger();
  private final AtomicBoolean isOver = new AtomicBoolean();

  /** What had been confirmed when a backup began, and what had been when it ended. */
  private record Taken(
      Path folder, int sentBefore, int consumedBefore, int sentAfter, int consumedAfter) {}

  private String startNode(Path data) throws IOException {
    Settings settings = group.settings("unused").with(NodeSettings.DATA, data.toString());
    return "tcp://127.0.0.1:"
        + own(Node.start(settings, new InetSocketAddress("127.0.0.1", 0))).address().getPort();
  }

  @Test
  void eachBackupOfABusyNodeIsOneMomentOfItsHistory() throws Exception {
    checkBackupsOf(startNode(folder.resolve("single")));
  }

  @Test
  void eachBackupOfABusyGroupIsOneMomentOfItsHistoryAndCanFoundAnother() throws Exception {
    group.form();
    Path last = checkBackupsOf(group.url(group.others(group.awaitLevel()).substring(0, 1)));

    Cluster next = own(new Cluster(folder.resolve("next")));
    Files.createDirectory(folder.resolve("next"));
    Files.move(last, next.data("b"));
    next.form();
    assertThat(drain(connect(next.url("abc")).createSession().createConsumer(SECOND)))
        .hasSizeGreaterThanOrEqualTo(BACKLOG - 1);
  }

  /** Returns one more backup, which has not been opened. */
  private Path checkBackupsOf(String url) throws Exception {
    Background<Void> load = Background.start(() -> flow(url));
    List<Taken> backups = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      int due = consumed.get() + 50;
      Cluster.eventually().until(() -> load.isDone() || consumed.get() > due);
      Path into = folder.resolve("backup " + i);
      int sentBefore = sent.get();
      int consumedBefore = consumed.get();
      assertThat(new Weft().run("backup", into.toString(), "--url", url).success())
          .startsWith("Backed up");
      backups.add(new Taken(into, sentBefore, consumedBefore, sent.get(), consumed.get()));
    }
    isOver.set(true);
    load.result();

    for (Taken each : backups.subList(0, 3)) {
      Session session = connect(startNode(each.folder())).createSession();
      List<Integer> held =
          Stream.concat(
                  drain(session.createConsumer(SECOND)).stream(),
                  drain(session.createConsumer(QUEUE)).stream())
              .map(text -> Integer.valueOf(text.replace(PADDING, "")))
              .toList();
      int first = held.get(0);
      assertThat(held).isEqualTo(IntStream.range(first, first + held.size()).boxed().toList());
      assertThat(first).isBetween(each.consumedBefore(), each.consumedAfter() + 10);
      assertThat(first + held.size()).isBetween(each.sentBefore(), each.sentAfter() + 10);
    }
    return backups.get(3).folder();
  }

  private Void flow(String url) {
    try (JMSContext context =
        new WeftConnectionFactory(url).createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = context.createProducer();
      JMSConsumer first = context.createConsumer(QUEUE);
      JMSConsumer second = context.createConsumer(SECOND);
      while (!isOver.get()) {
        IntStream.range(0, 10).forEach(i -> producer.send(QUEUE, (sent.get() + i) + PADDING));
        context.commit();
        sent.addAndGet(10);
        IntStream.range(0, 10).forEach(i -> producer.send(SECOND, first.receiveBody(String.class)));
        context.commit();
        if (sent.get() > BACKLOG) {
          IntStream.range(0, 10).forEach(i -> second.receive());
          context.commit();
          consumed.addAndGet(10);
        }
      }
    }
    return null;
  }

  @Test
  void theSurvivorWithMoreChangesIsToldFromTheOtherWithNoNodeRunning() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String behind = group.others(leader).substring(0, 1);
    group.stop(behind);
    send(group.url("abc"), QUEUE, "only on the other two");
    group.stop(group.others(behind));

    assertThat(changesOf(leader)).isGreaterThan(changesOf(behind));
  }

  private long changesOf(String name) throws Exception {
    try (WeftProcess check = WeftProcess.weft("journal", "check", group.data(name).toString())) {
      return Long.parseLong(
          check.success().replaceAll("(?s).*changes up to number (\\d+).*", "$1"));
    }
  }
}
