package io.weft.bench.provider;

import io.weft.bench.measure.CpuBalance;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.workload.PartitionLoad;
import io.weft.bench.workload.Stage;
import io.weft.cli.Main;
import io.weft.cli.NodeProcess;
import io.weft.cli.process.ChildJvm;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.journal.JournalThrottle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Weft node, or three replicas, with so many partitions.
 *
 * @param journalRate the bytes a second that each partition's journal is held to, or 0
 */
public record PartitionedServer(
    MeasuredProvider provider, boolean isReplicated, int partitions, long journalRate) {
  /** Starts the server with its files in a folder, and runs a load against it. */
  public Outcome measure(Undo undo, Schedule schedule, Path folder, PartitionLoad load)
      throws IOException, InterruptedException {
    List<String> jvmFlags = new ArrayList<>(isReplicated ? JvmFlags.HEAP : JvmFlags.of(schedule));
    jvmFlags.add("-D" + JournalThrottle.PROPERTY + "=" + journalRate);
    List<String> flags = List.of("--partitions=" + partitions, "--policies=" + placeQueues(folder));
    List<String> arguments = new ArrayList<>(List.of(load.name()));
    String url;
    if (isReplicated) {
      Replicas replicas =
          Replicas.start(undo, folder, new Replica.Launch(Main.class, jvmFlags, flags), partitions);
      url = replicas.url(provider);
      replicas.pids().forEach(pid -> arguments.add(pid.toString()));
    } else {
      Stream<String> command = Stream.of("node", "--port=0", "--data=" + folder.resolve("data"));
      String[] words = Stream.concat(command, flags.stream()).toArray(String[]::new);
      ChildJvm node = undo.add(ChildJvm.start("node", jvmFlags, Main.class, words));
      url = NodeProcess.awaitUrl(node, provider.scheme());
    }
    return new Probe(undo, schedule)
        .run(url, PartitionedServer.class, arguments.toArray(String[]::new));
  }

  private Path placeQueues(Path folder) throws IOException {
    List<String> lines =
        IntStream.range(0, PartitionLoad.QUEUES)
            .mapToObj(
                queue ->
                    "[queue:%s]\npartition = %d"
                        .formatted(Stage.queueName(Clients.PREFIX, queue), queue % partitions))
            .toList();
    return Files.write(folder.resolve("policies"), lines);
  }

  /** The clients' process. Takes the load, and then the process id of each replica. */
  public static void main(String[] arguments) throws IOException {
    Probe.answer(
        (url, schedule) -> {
          List<Long> pids = Stream.of(arguments).skip(1).map(Long::valueOf).toList();
          Stage stage = new Stage(new WeftConnectionFactory(url), Clients.PREFIX);
          Figures figures =
              PartitionLoad.valueOf(arguments[0]).run(stage, schedule, new CpuBalance(pids));
          // Not after a failure, when closing could hang and hide the cause.
          stage.close();
          return figures;
        });
  }
}
