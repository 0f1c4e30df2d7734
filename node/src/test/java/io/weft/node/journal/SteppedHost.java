package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.ring.Region;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** Runs each job, and later its answer, only when told to. */
final class SteppedHost implements Host {
  private final Map<Line, ArrayDeque<Runnable>> jobs = new EnumMap<>(Line.class);
  private final Map<Line, ArrayDeque<Runnable>> answers = new EnumMap<>(Line.class);

  long nanos;

  SteppedHost() {
    for (Line line : Line.values()) {
      jobs.put(line, new ArrayDeque<>());
      answers.put(line, new ArrayDeque<>());
    }
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    assertThat(line).isNotEqualTo(Line.GENERAL);
    jobs.get(line)
        .add(
            () -> {
              try {
                T result = job.run();
                answers.get(line).add(() -> onDone.accept(result));
              } catch (IOException e) {
                answers.get(line).add(() -> onFailure.accept(e));
              }
            });
  }

  boolean runJob(Line line) {
    return runFirst(jobs.get(line));
  }

  boolean answer(Line line) {
    return runFirst(answers.get(line));
  }

  /** Runs and answers one job of each of these lines, and says whether there was any. */
  boolean step(Line... lines) {
    boolean didWork = false;
    for (Line line : lines) {
      didWork |= runJob(line);
      didWork |= answer(line);
    }
    return didWork;
  }

  private static boolean runFirst(ArrayDeque<Runnable> queue) {
    if (queue.isEmpty()) {
      return false;
    }
    queue.remove().run();
    return true;
  }

  @Override
  public long millis() {
    throw new AssertionError("The journal must not read the clock.");
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public Region allocate(int size) {
    throw new AssertionError("The journal needs no ring.");
  }
}
