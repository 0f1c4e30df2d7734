package io.weft.it.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Puts three real replicas through faults under a {@link Workload}, and checks the history. {@code
 * -Dweft.faults} says how many, and {@code -Dweft.faults.seed} chooses them. {@code
 * -Dweft.faults.only=LEADER_DEAF} repeats one kind.
 */
class FaultTest {
  /** Ends a step that hangs where it has no limit of its own, as in a read from a process. */
  private static final Duration STEP = Duration.ofMinutes(5);

  private static final Path EVIDENCE = Path.of("target", "faults");

  private final long seed = Long.getLong("weft.faults.seed", 1);
  private final Random random = new Random(seed);
  private final List<Fault> plan =
      plan(Integer.getInteger("weft.faults", 6), System.getProperty("weft.faults.only"));
  private final List<String> diary = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  @Test
  @Timeout(value = 365, unit = TimeUnit.DAYS)
  void nothingConfirmedIsLostRepeatedOrReorderedWhenReplicasFail() throws Exception {
    Namespace.assumeAvailable();
    long began = System.nanoTime();
    try (Network network = new Network()) {
      network.build();
      boolean arrived = run(network);
      List<Event> history = History.read(historyFile());
      List<Checker.Finding> findings = Checker.check(history);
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
    return only == null
        ? Fault.plan(count, random)
        : Collections.nCopies(count, Fault.valueOf(only));
  }

  private Path historyFile() {
    return folder.resolve("history.txt");
  }

  private boolean run(Network network) throws IOException, InterruptedException {
    try (Replicas replicas = new Replicas(network, folder)) {
      assertTimeoutPreemptively(STEP, () -> replicas.start(Network.REPLICAS));
      try (Clients clients =
          new Clients(network, historyFile(), folder.resolve("clients.log"), seed)) {
        return inflictAll(new Saboteur(network, replicas, clients, random, this::note));
      } catch (Exception | AssertionError e) {
        for (String name : Network.REPLICAS) {
          replicas.get(name).dumpThreads(folder.resolve(name + ".threads"));
        }
        throw e;
      }
    }
  }

  private boolean inflictAll(Saboteur saboteur) {
    assertTimeoutPreemptively(STEP, saboteur::begin);
    for (int i = 0; i < plan.size(); i++) {
      Fault fault = plan.get(i);
      boolean withPreparedBranch = i == 0 || random.nextBoolean();
      assertTimeoutPreemptively(STEP, () -> saboteur.inflict(fault, withPreparedBranch));
    }
    return assertTimeoutPreemptively(STEP, saboteur::finish);
  }

  private void note(String step) {
    diary.add(LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS) + " " + step);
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
        plan.size(),
        time.toSeconds(),
        seed,
        plan.stream()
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
    for (String name : Network.REPLICAS) {
      files.put(name + ".log", folder.resolve(name).resolve("node.log"));
      files.put(name + ".threads", folder.resolve(name + ".threads"));
    }
    files.put("clients.log", folder.resolve("clients.log"));
    files.put("history.txt", historyFile());
    files.values().removeIf(Files::notExists);
    Folders.delete(Files.createDirectories(EVIDENCE));
    Files.createDirectory(EVIDENCE);
    for (Map.Entry<String, Path> file : files.entrySet()) {
      Path copy = EVIDENCE.resolve(file.getKey()).toAbsolutePath();
      Files.copy(file.getValue(), copy);
      if (file.getKey().endsWith(".log")) {
        report.append("--- The end of ").append(copy).append('\n').append(KillableNode.endOf(copy));
      }
    }
    return report.toString();
  }
}
