package io.weft.it.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.weft.core.wait.Deadline;
import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import io.weft.it.faults.Event.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts real replicas through faults under a {@link Workload}, and checks the history. {@code
 * -Dweft.faults} says how many, and {@code -Dweft.faults.seed} chooses them. {@code
 * -Dweft.faults.only=LEADER_DEAF} repeats one kind, or several with commas between. No fault begins
 * after {@code -Dweft.faults.seconds}.
 */
final class FaultRun {
  /** Ends a step that hangs where it has no limit of its own, as in a read from a process. */
  private static final Duration STEP = Duration.ofMinutes(5);

  private final long seed = Long.getLong("weft.faults.seed", 1);
  private final Random random = new Random(seed);
  private final List<String> diary = new CopyOnWriteArrayList<>();
  private final List<Fault> done = new ArrayList<>();
  private final Shape shape;
  private final List<Fault> plan;
  private final Path folder;

  FaultRun(Shape shape, int defaultFaults, Path folder) {
    this.shape = shape;
    this.folder = folder;
    plan =
        plan(
            Integer.getInteger("weft.faults", defaultFaults),
            System.getProperty("weft.faults.only"));
  }

  void assertClean() throws Exception {
    Namespace.assumeAvailable();
    long began = System.nanoTime();
    try (Network network = new Network()) {
      network.build(shape.machines);
      boolean arrived = run(network);
      List<Event> history = History.read(historyFile());
      List<Checker.Finding> findings = Checker.check(history, shape::partitionOf);
      assertThat(findings.stream().limit(20))
          .as("the first of %d findings", findings.size())
          .isEmpty();
      assertThat(arrived).as("all arrived without a last change of leader").isTrue();
      summarize(history, Duration.ofNanos(System.nanoTime() - began));
    } catch (Exception | AssertionError e) {
      throw new AssertionError(report(e), e);
    }
  }

  private List<Fault> plan(int count, @Nullable String only) {
    if (only == null) {
      return Fault.plan(shape, count, random);
    }
    String[] kinds = only.split(",", -1);
    return IntStream.range(0, count).mapToObj(i -> Fault.valueOf(kinds[i % kinds.length])).toList();
  }

  private Path historyFile() {
    return folder.resolve("history.txt");
  }

  private boolean run(Network network) throws IOException, InterruptedException {
    try (Replicas replicas = new Replicas(shape, network, folder)) {
      assertTimeoutPreemptively(STEP, () -> replicas.start(shape.machines));
      try (Clients clients =
          new Clients(shape, network, historyFile(), folder.resolve("clients.log"), seed)) {
        return inflictAll(new Saboteur(shape, network, replicas, clients, random, this::note));
      } catch (Exception | AssertionError e) {
        for (String name : shape.machines) {
          replicas.get(name).dumpThreads(folder.resolve(name + ".threads"));
        }
        throw e;
      }
    }
  }

  private boolean inflictAll(Saboteur saboteur) {
    assertTimeoutPreemptively(STEP, saboteur::begin);
    Long seconds = Long.getLong("weft.faults.seconds");
    Deadline end = seconds == null ? Deadline.NEVER : Deadline.afterMillis(1000 * seconds);
    for (int i = 0; i < plan.size() && !end.hasPassed(); i++) {
      Fault fault = plan.get(i);
      boolean withPreparedBranch = i == 0 || random.nextBoolean();
      assertTimeoutPreemptively(STEP, () -> saboteur.inflict(fault, withPreparedBranch));
      done.add(fault);
    }
    return assertTimeoutPreemptively(STEP, saboteur::finish);
  }

  private void note(String step) {
    String line = LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS) + " " + step;
    diary.add(line);
    if (System.getProperty("weft.faults") != null) {
      System.out.println(line);
    }
  }

  private void summarize(List<Event> history, Duration time) {
    Set<Long> receiving =
        history.stream()
            .filter(event -> event.kind() == Kind.RECEIVED || event.kind() == Kind.RECEIVED_FLAGGED)
            .filter(event -> !event.letter().place().equals(Workload.ACKNOWLEDGED))
            .filter(event -> !event.letter().place().equals(Workload.DURABLE))
            .map(Event::work)
            .collect(toSet());
    Set<Long> confirmed = works(history, Kind.CONFIRMED);
    Set<Long> rolledBack = works(history, Kind.ROLLED_BACK);
    System.out.printf(
        "Passed %d faults in %d s with seed %d (%s): %d confirmed sends, %d commits, %d rollbacks.%n",
        done.size(),
        time.toSeconds(),
        seed,
        done.stream()
            .collect(groupingBy(fault -> fault, TreeMap::new, counting()))
            .entrySet()
            .stream()
            .map(kind -> kind.getValue() + " " + kind.getKey())
            .collect(joining(", ")),
        works(history, Kind.SENDING).stream()
            .filter(work -> confirmed.contains(work) && !receiving.contains(work))
            .count(),
        receiving.stream().filter(confirmed::contains).count(),
        receiving.stream().filter(rolledBack::contains).count());
  }

  private static Set<Long> works(List<Event> history, Kind kind) {
    return history.stream().filter(event -> event.kind() == kind).map(Event::work).collect(toSet());
  }

  /** Also copies the history, logs and thread dumps to where they outlast the test. */
  private String report(Throwable failure) throws IOException {
    StringBuilder report = new StringBuilder("Failed with seed " + seed + ": " + failure + "\n");
    diary.forEach(step -> report.append(step).append('\n'));
    Map<String, Path> files = new TreeMap<>();
    for (String name : shape.machines) {
      files.put(name + ".log", folder.resolve(name).resolve("node.log"));
      files.put(name + ".threads", folder.resolve(name + ".threads"));
    }
    files.put("clients.log", folder.resolve("clients.log"));
    files.put("history.txt", historyFile());
    files.values().removeIf(Files::notExists);
    Path evidence = Path.of("target", shape == Shape.GROUP ? "faults" : "cluster-faults");
    Folders.delete(Files.createDirectories(evidence));
    Files.createDirectory(evidence);
    for (Map.Entry<String, Path> file : files.entrySet()) {
      Path copy = evidence.resolve(file.getKey()).toAbsolutePath();
      Files.copy(file.getValue(), copy);
      if (file.getKey().endsWith(".log")) {
        report.append("--- The end of ").append(copy).append('\n').append(KillableNode.endOf(copy));
      }
    }
    return report.toString();
  }
}
