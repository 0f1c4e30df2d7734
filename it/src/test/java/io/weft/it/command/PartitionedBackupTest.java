package io.weft.it.command;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.Request.CutBackup.Step;
import io.weft.core.settings.ConnectionUrl;
import io.weft.it.TestNode;
import io.weft.node.journal.PartitionFolders;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Each worker passes a token round the partitions, and writes each move into a ledger in all three,
 * in one transaction. A policy forwards the first partition's ledgers to the third.
 */
class PartitionedBackupTest extends ThreePartitions {
  private static final int WORKERS = 4;
  private static final int BACKUPS = 3;

  private final AtomicIntegerArray confirmed = new AtomicIntegerArray(WORKERS);
  private volatile boolean isOver;

  /** The moves that each worker had had confirmed when a backup began, and when it had ended. */
  private record Backup(Path folder, List<Integer> before, List<Integer> after) {}

  private static String queue(String kind, int partition, int worker) {
    return kind + ".p" + partition % 3 + "." + worker;
  }

  private List<Integer> confirmed() {
    return IntStream.range(0, WORKERS).mapToObj(confirmed::get).toList();
  }

  private void work(int worker) {
    try (JMSContext own = node.factory().createContext(JMSContext.SESSION_TRANSACTED)) {
      List<JMSConsumer> tokens =
          IntStream.range(0, 3)
              .mapToObj(each -> own.createConsumer(TestNode.queue(queue("token", each, worker))))
              .toList();
      for (int move = 0; !isOver; move++) {
        assertThat(tokens.get(move % 3).receiveBody(String.class, TestNode.PATIENCE_MILLIS))
            .isEqualTo("" + move);
        own.createProducer()
            .send(TestNode.queue(queue("token", move + 1, worker)), "" + (move + 1));
        for (int partition = 0; partition < 3; partition++) {
          own.createProducer()
              .send(TestNode.queue(queue("ledger", partition, worker)), worker + ":" + move);
        }
        own.commit();
        confirmed.set(worker, move + 1);
      }
    }
  }

  @Test
  void aBackupUnderLoadHasEachTransactionWhollyOrNotAtAll() throws Exception {
    startPartitions("data=" + folder.resolve("data"));
    List<Backup> backups = new ArrayList<>();
    List<Future<?>> workers = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(WORKERS);
    try {
      for (int each = 0; each < WORKERS; each++) {
        int worker = each;
        send(queue("token", 0, worker), "0");
        workers.add(threads.submit(() -> work(worker)));
      }
      eventually(() -> assertThat(confirmed()).allMatch(moves -> moves > 3));
      for (int i = 0; i < BACKUPS; i++) {
        Path into = folder.resolve("backup" + i);
        List<Integer> before = confirmed();
        if (i == 0) {
          backUpSlowly(into);
        } else {
          assertThat(run("backup", "" + into).success())
              .matches("(?s)Backed up [\\d.]+ .iB into .*");
        }
        backups.add(new Backup(into, before, confirmed()));
      }
    } finally {
      isOver = true;
      threads.shutdown();
    }
    for (Future<?> worker : workers) {
      worker.get();
    }

    for (Backup backup : backups) {
      assertThat(backup.folder().resolve("partitions")).hasContent("3");
      startPartitions("data=" + backup.folder());
      for (int worker = 0; worker < WORKERS; worker++) {
        checkHistory(worker, backup);
      }
    }
  }

  /** Leaves time for many transactions between the copies, which the command opens all at once. */
  private void backUpSlowly(Path into) throws Exception {
    EngineDriver client = ThreadedDriver.connect(ConnectionUrl.parse(node.url()));
    try {
      for (Step step : Step.values()) {
        for (int partition = 0; partition < 3; partition++) {
          client.call(partition, new Request.CutBackup(step));
          Thread.sleep(step == Step.OPEN ? 100 : 0);
        }
      }
      for (int partition = 0; partition < 3; partition++) {
        Path own = Files.createDirectories(PartitionFolders.of(into, partition));
        long done = 0;
        Reply.BackupPart part;
        do {
          part = (Reply.BackupPart) client.call(partition, new Request.ReadBackup(done));
          Files.write(own.resolve(part.file()), part.bytes(), CREATE, APPEND);
          done += part.bytes().length;
        } while (done < part.total());
      }
      PartitionFolders.recordCount(into, 3);
    } finally {
      client.close();
    }
  }

  /** The node takes a moment to finish the transactions and forwards that were under way. */
  private void checkHistory(int worker, Backup backup) {
    eventually(
        () -> {
          List<String> tokens = waiting("token.*." + worker);
          assertThat(tokens).hasSize(1);
          int moves = Integer.parseInt(tokens.get(0));
          assertThat(moves).isBetween(backup.before().get(worker), backup.after().get(worker) + 1);
          List<String> history = IntStream.range(0, moves).mapToObj(i -> worker + ":" + i).toList();
          for (int partition = 0; partition < 3; partition++) {
            assertThat(waiting(queue("ledger", partition, worker))).isEqualTo(history);
          }
          assertThat(waiting("copy.p2").stream().filter(each -> each.startsWith(worker + ":")))
              .isEqualTo(history);
        });
  }

  @Test
  void aCopyOfOnePartitionIsRefusedAndAFailedBackupHoldsNothingBack() throws Exception {
    startPartitions("data=" + folder.resolve("data"));
    Path into = folder.resolve("backup");
    EngineDriver other = ThreadedDriver.connect(ConnectionUrl.parse(node.url()));
    try {
      assertThatThrownBy(() -> other.call(new Request.ReadBackup(0)))
          .hasMessageContaining("has 3 partitions");
      for (Step step : Step.values()) {
        other.call(2, new Request.CutBackup(step));
      }

      assertThat(run("backup", "" + into).failure(1)).contains("partition 2", "Another backup");
    } finally {
      other.close();
    }

    assertThat(into).doesNotExist();
    send("q.p1", "confirmed");
    eventually(() -> run("backup", "" + into).success());
  }
}
