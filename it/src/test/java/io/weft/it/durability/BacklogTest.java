package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Queues more 1 KiB messages than a real node's heap can hold, kills the node, and drains them.
 * {@link #main}, or {@code -Dweft.backlog=N,N}, does so at any size and prints what it measures.
 */
class BacklogTest {
  private record Figures(int count, long heap, long heapAfterRestart) {}

  /** Takes the numbers of messages to try. Each needs about 1.1 KiB of the temporary folder. */
  public static void main(String[] counts) throws Exception {
    Figures last = null;
    for (String count : counts) {
      Path folder = Files.createTempDirectory("weft-backlog");
      try {
        Figures next = run(folder, "-Xmx256m", Integer.parseInt(count));
        if (last != null) {
          double more = next.count - last.count;
          System.out.printf(
              "Heap for each further message: %.1f bytes, and %.1f after the restart%n",
              (next.heap - last.heap) / more,
              (next.heapAfterRestart - last.heapAfterRestart) / more);
        }
        last = next;
      } finally {
        Folders.delete(folder);
      }
    }
  }

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void aBacklogLargerThanTheHeapSurvivesAKillAndDrainsInOrder(@TempDir Path folder)
      throws Exception {
    String counts = System.getProperty("weft.backlog");
    if (counts == null) {
      run(folder, "-Xmx32m", 64_000);
    } else {
      main(counts.split(",", -1));
    }
  }

  private static Figures run(Path folder, String heapFlag, int count) throws Exception {
    try (KillableNode node =
        new KillableNode(folder, List.of(heapFlag, "-XX:+ExitOnOutOfMemoryError"))) {
      double emptyStart = seconds(node::start);
      long emptyHeap = node.liveHeap();
      ConnectionFactory factory =
          new WeftConnectionFactory(
              node.url("weft")
                  + "?sendTimeout="
                  + PATIENCE_MILLIS
                  + "&receiveGrace="
                  + PATIENCE_MILLIS);
      double filling = seconds(() -> Backlog.fill(factory, count));
      long heap = node.liveHeap();
      long disk = Folders.journalSize(node.data());

      node.kill();
      double restart = seconds(node::start);
      Figures figures = new Figures(count, heap, node.liveHeap());
      double draining = seconds(() -> Backlog.drain(factory, count));

      System.out.printf(
          "%d messages, %d MiB on disk: queued in %.1f s, restarted in %.1f s (empty: %.1f s), drained in order in %.1f s%n"
              + "Live heap: %.1f MiB empty, %.1f MiB full, %.1f MiB after the restart, %.1f MiB drained%n",
          count,
          disk >> 20,
          filling,
          restart,
          emptyStart,
          draining,
          mebibytes(emptyHeap),
          mebibytes(heap),
          mebibytes(figures.heapAfterRestart),
          mebibytes(node.liveHeap()));
      return figures;
    }
  }

  private static double seconds(DurableFixture.Action action) throws Exception {
    long began = System.nanoTime();
    action.run();
    return (System.nanoTime() - began) / 1e9;
  }

  private static double mebibytes(long bytes) {
    return bytes / (double) (1 << 20);
  }
}
