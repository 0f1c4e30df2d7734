package io.weft.bench.measure;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.cli.process.ChildJvm;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Both sides of a measurement in a new JVM, which inherits no other's heap or compiled code. The
 * address goes by the environment, since a URL may hold a password.
 */
public final class Probe {
  /** For every server and every probe. */
  public static final List<String> JVM_FLAGS = List.of("-Xms2g", "-Xmx2g");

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

  private final Undo undo;
  private final Schedule schedule;
  private final List<String> jvmFlags;

  public Probe(Undo undo, Schedule schedule, List<String> jvmFlags) {
    this.undo = undo;
    this.schedule = schedule;
    this.jvmFlags = jvmFlags;
  }

  public Probe(Undo undo, Schedule schedule) {
    this(undo, schedule, JVM_FLAGS);
  }

  /** Starts a server that prints {@link #READY}, and returns its address. */
  public String serve(Class<?> main, String... arguments) throws IOException, InterruptedException {
    ChildJvm server = undo.add(ChildJvm.start("server", jvmFlags, main, arguments));
    return awaitLine(server, READY, GRACE);
  }

  /** Runs a class whose {@code main} calls {@link #answer}. */
  public Outcome run(String address, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    Map<String, String> environment = Map.of(ADDRESS, address, SCHEDULE, schedule.encode());
    ChildJvm clients =
        undo.add(ChildJvm.start("clients' process", jvmFlags, environment, main, arguments));
    String line = awaitLine(clients, RESULT, schedule.total().plus(GRACE));
    clients.awaitSuccess();
    return new ObjectMapper().readValue(line, Outcome.class);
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

  private static String awaitLine(ChildJvm child, String start, Duration limit)
      throws IOException, InterruptedException {
    FutureTask<String> line = new FutureTask<>(() -> child.awaitLine(start));
    new Thread(line, "weft-await").start();
    try {
      return line.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IOException(Printable.reason(Objects.requireNonNullElse(e.getCause(), e)), e);
    } catch (TimeoutException e) {
      throw new IOException("A process gave no answer within " + limit.toSeconds() + " s", e);
    }
  }
}
