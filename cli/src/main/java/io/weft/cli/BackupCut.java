package io.weft.cli;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.Request.CutBackup.Step;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Has all of a node's partitions open a copy of the same moment. They confirm nothing meanwhile, so
 * each step goes to all of them at once. Closing the connection ends what a failure leaves.
 */
final class BackupCut {
  private BackupCut() {}

  static void take(AdminConnection admin, int partitions) throws IOException, InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(partitions);
    try {
      // Opens every link first, and finds a partition that is down before any is held back.
      askAll(admin, partitions, new Request.Ping(), threads);
      for (Step step : Step.values()) {
        for (Reply reply : askAll(admin, partitions, new Request.CutBackup(step), threads)) {
          if (((Reply.BackupCut) reply).partitions() > partitions) {
            throw new IOException("Partitions were added as the backup began. Take it again.");
          }
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  private static List<Reply> askAll(
      AdminConnection admin, int partitions, Request request, ExecutorService threads)
      throws IOException, InterruptedException {
    List<Future<Reply>> answers =
        threads.invokeAll(
            IntStream.range(0, partitions)
                .<Callable<Reply>>mapToObj(partition -> () -> admin.call(partition, request))
                .toList());
    Reply[] replies = new Reply[partitions];
    for (int partition = 0; partition < partitions; partition++) {
      try {
        replies[partition] = answers.get(partition).get();
      } catch (ExecutionException e) {
        throw new IOException(
            "Cannot back up partition "
                + partition
                + ". "
                + Printable.reason(Objects.requireNonNullElse(e.getCause(), e)),
            e);
      }
    }
    return List.of(replies);
  }
}
