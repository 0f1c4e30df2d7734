package io.weft.it.simulation;

import io.weft.core.ring.Region;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The node's other threads. Each line runs its jobs in order, and each job takes its time. */
final class SimulatedHost implements Host {
  private final Map<Line, ArrayDeque<Waiting>> lines = new EnumMap<>(Line.class);
  private final ArrayDeque<Runnable> answers = new ArrayDeque<>();
  private final World world;
  private final int slowestMillis;
  private final PathMode pathMode;
  private long stuckUntil;

  private record Waiting(long due, Runnable job) {}

  SimulatedHost(World world) {
    this.world = world;
    slowestMillis = world.anyOf(2, 10, 50);
    pathMode = world.anyOf(List.of(PathMode.AT_ONCE, PathMode.AT_ONCE, PathMode.AT_RANDOM));
  }

  @Override
  public long millis() {
    return world.millis();
  }

  @Override
  public PathMode pathMode() {
    return pathMode;
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    Runnable run =
        () -> {
          try {
            T result = job.run();
            if (line == Line.PAGING && result instanceof List<?> entries) {
              world.note(Event.PAGED_IN, entries.size());
            }
            answers.add(() -> onDone.accept(result));
          } catch (IOException e) {
            answers.add(() -> onFailure.accept(e));
          }
        };
    lines
        .computeIfAbsent(line, key -> new ArrayDeque<>())
        .add(new Waiting(millis() + world.upTo(slowestMillis) - 1, run));
  }

  /** Runs no job for a while. */
  void stick(int millis) {
    stuckUntil = millis() + millis;
  }

  /** Runs some of the jobs that are due. */
  void work() {
    for (ArrayDeque<Waiting> line : lines.values()) {
      while (!line.isEmpty()
          && Math.max(line.element().due(), stuckUntil) <= millis()
          && !world.oneIn(3)) {
        line.remove().job().run();
      }
    }
  }

  /** Runs, on the node's thread, the callbacks of the jobs that are done. */
  void answer() {
    while (!answers.isEmpty()) {
      answers.remove().run();
    }
  }

  boolean isIdle() {
    return answers.isEmpty() && lines.values().stream().allMatch(ArrayDeque::isEmpty);
  }
}
