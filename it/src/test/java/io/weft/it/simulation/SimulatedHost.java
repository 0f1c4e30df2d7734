package io.weft.it.simulation;

import io.weft.core.ring.Region;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The node's other threads. Each line runs its jobs in order, and each job takes its time. */
final class SimulatedHost implements Host {
  private final Map<Line, ArrayDeque<Waiting>> lines = new EnumMap<>(Line.class);
  private final ArrayDeque<Runnable> answers = new ArrayDeque<>();
  private final Map<Line, BooleanSupplier> held = new EnumMap<>(Line.class);
  private final World world;
  private final int slowestMillis;
  private final PathMode pathMode;
  private final boolean timesSyncs;
  private Rest prolonged = () -> true;
  private long stuckUntil;

  /** What is left of a job. It is asked until it is done, or throws as the job would. */
  interface Rest {
    boolean isDone() throws IOException;
  }

  private static final class Waiting {
    final long due;
    Rest step;
    Runnable answer;
    Consumer<IOException> onFailure;

    Waiting(long due) {
      this.due = due;
    }
  }

  /** Only with {@code timesSyncs} does the store ever hold a sync back for later changes. */
  SimulatedHost(World world, boolean timesSyncs) {
    this.timesSyncs = timesSyncs;
    this.world = world;
    slowestMillis = world.anyOf(2, 10, 50);
    pathMode = world.anyOf(List.of(PathMode.AT_ONCE, PathMode.AT_ONCE, PathMode.AT_RANDOM));
  }

  @Override
  public long millis() {
    return world.millis();
  }

  @Override
  public long nanos() {
    return timesSyncs ? world.millis() * 1_000_000 : 0;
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
    Waiting waiting = new Waiting(millis() + world.upTo(slowestMillis) - 1);
    waiting.step =
        () -> {
          T result = job.run();
          if (line == Line.PAGING && result instanceof List<?> entries) {
            world.note(Event.PAGED_IN, entries.size());
          }
          waiting.answer = () -> onDone.accept(result);
          waiting.step = prolonged;
          prolonged = () -> true;
          return waiting.step.isDone();
        };
    waiting.onFailure = onFailure;
    lines.computeIfAbsent(line, key -> new ArrayDeque<>()).add(waiting);
  }

  /** Called by a job in place of blocking. Its line and its callback wait for the rest. */
  void prolongJob(Rest rest) {
    prolonged = rest;
  }

  /** Starts no job of a line while it would block. */
  void holdLine(Line line, BooleanSupplier isHeld) {
    held.put(line, isHeld);
  }

  /** Runs no job for a while. */
  void stick(int millis) {
    stuckUntil = millis() + millis;
  }

  /** Runs some of the jobs that are due. */
  void work() {
    lines.forEach(
        (line, jobs) -> {
          boolean goesOn = !held.containsKey(line) || !held.get(line).getAsBoolean();
          while (goesOn
              && !jobs.isEmpty()
              && Math.max(jobs.element().due, stuckUntil) <= millis()
              && !world.oneIn(3)) {
            goesOn = runFirst(jobs);
          }
        });
  }

  /** Runs every waiting job now, and then the callbacks. None may have been prolonged. */
  void hurry() {
    for (ArrayDeque<Waiting> jobs : lines.values()) {
      while (!jobs.isEmpty()) {
        runFirst(jobs);
      }
    }
    answer();
  }

  /** Tells whether the job has ended. */
  private boolean runFirst(ArrayDeque<Waiting> jobs) {
    Waiting first = jobs.element();
    try {
      if (!first.step.isDone()) {
        return false;
      }
      answers.add(first.answer);
    } catch (IOException e) {
      answers.add(() -> first.onFailure.accept(e));
    }
    jobs.remove();
    return true;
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
