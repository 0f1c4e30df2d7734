package io.weft.bench.measure;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.cli.process.ChildJvm;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Both sides of a measurement in a new JVM, which inherits no other's heap or compiled code. The
 * address goes by the environment, since a URL may hold a password.
 */
public final class Probe {
  /** What the line starts with in which a server gives its address. */
  public static final String READY = "serving at ";

  private static final String RESULT = "measured ";
  private static final String ADDRESS = "WEFT_BENCH_ADDRESS";
  private static final String SCHEDULE = "WEFT_BENCH_SCHEDULE";

  /** Longer than a receiver's patience, so that a cause is given where there is one. */
  private static final Duration GRACE = Duration.ofMinutes(3);

  /** What the new JVM does. */
  public interface Body {
    Figures measure(String address, Schedule schedule) throws Exception;
  }

  /** A server that is ready. */
  public record Served(String address, long pid) {}

  private final Undo undo;
  private final Schedule schedule;
  private final List<String> jvmFlags;

  public Probe(Undo undo, Schedule schedule, List<String> jvmFlags) {
    this.undo = undo;
    this.schedule = schedule;
    this.jvmFlags = jvmFlags;
  }

  public Probe(Undo undo, Schedule schedule) {
    this(undo, schedule, JvmFlags.of(schedule));
  }

  /** Starts a server that prints {@link #READY} and its address. */
  @SuppressWarnings("FutureReturnValueIgnored") // The completion service gives it again.
  public Served serve(Class<?> main, String... arguments) throws IOException, InterruptedException {
    ChildJvm server = undo.add(ChildJvm.start("server", jvmFlags, main, arguments));
    CompletionService<String> line = newWaiter();
    line.submit(() -> server.awaitLine(READY));
    return new Served(next(line, GRACE), server.pid());
  }

  /** A path, with no file yet, that the processes of this measurement can map. */
  public Path newSharedFile() throws IOException {
    return undo.newMemoryFolder().resolve("shared");
  }

  /** Runs a class whose {@code main} calls {@link #answer}. */
  public Outcome run(String address, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    return outcomeOf(start("clients' process", address, main, arguments));
  }

  /** Starts a class whose {@code main} calls {@link #answer}, for {@link #outcomeOf}. */
  public ChildJvm start(String name, String address, Class<?> main, String... arguments)
      throws IOException {
    Map<String, String> environment = Map.of(ADDRESS, address, SCHEDULE, schedule.encode());
    return undo.add(ChildJvm.start(name, jvmFlags, environment, main, arguments));
  }

  /**
   * Gives the figures of all the processes together, or the first failure. It does not wait for the
   * others then, since they may be waiting for the one that failed.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The completion service gives it again.
  public Outcome outcomeOf(ChildJvm... processes) throws IOException, InterruptedException {
    CompletionService<Outcome> outcomes = newWaiter();
    for (ChildJvm process : processes) {
      outcomes.submit(() -> awaitAnswer(process));
    }
    Figures figures = Figures.NONE;
    for (int left = processes.length; left > 0; left--) {
      Outcome outcome = next(outcomes, schedule.total().plus(GRACE));
      if (outcome.status() != Outcome.Status.MEASURED) {
        return outcome;
      }
      figures = figures.and(outcome.figures());
    }
    return Outcome.measured(figures);
  }

  /** In the new JVM: measures, and tells the parent. */
  public static void answer(Body body) throws IOException {
    Outcome outcome;
    try {
      outcome = Outcome.measured(body.measure(given(ADDRESS), Schedule.decode(given(SCHEDULE))));
    } catch (Exception e) {
      outcome = Outcome.failed(e);
    }
    System.out.println(RESULT + new ObjectMapper().writeValueAsString(outcome));
  }

  private static String given(String name) {
    return Objects.requireNonNull(System.getenv(name), name);
  }

  private static Outcome awaitAnswer(ChildJvm process) throws IOException {
    String line = process.awaitLine(RESULT);
    process.awaitSuccess();
    return new ObjectMapper().readValue(line, Outcome.class);
  }

  /** Reading a process's output has no time limit, so each read gets a thread. */
  private static <T> CompletionService<T> newWaiter() {
    return new ExecutorCompletionService<>(read -> new Thread(read, "weft-await").start());
  }

  private static <T> T next(CompletionService<T> reads, Duration limit)
      throws IOException, InterruptedException {
    Future<T> read = reads.poll(limit.toMillis(), TimeUnit.MILLISECONDS);
    if (read == null) {
      throw new IOException("A process gave no answer within " + limit.toSeconds() + " s");
    }
    try {
      return read.get();
    } catch (ExecutionException e) {
      throw new IOException(Printable.reason(Objects.requireNonNullElse(e.getCause(), e)), e);
    }
  }
}
