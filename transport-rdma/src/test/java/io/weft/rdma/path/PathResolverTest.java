package io.weft.rdma.path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.metric.ProcessMetric;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class PathResolverTest {
  private static final PathKey KEY = new PathKey("s", "d", 1, 0);

  private final PathResolver<String> router = new PathResolver<>();
  private final List<String> steps = new CopyOnWriteArrayList<>();
  private final CountDownLatch waiting = new CountDownLatch(1);

  private class Connect implements PathResolver.Connect<String> {
    @Override
    public Optional<String> query() throws IOException {
      steps.add("query");
      return Optional.of("path");
    }

    @Override
    public boolean apply(String path) {
      steps.add("apply " + path);
      return true;
    }

    @Override
    public <T> T await(Future<T> answer) throws IOException {
      waiting.countDown();
      try {
        return answer.get();
      } catch (ExecutionException | InterruptedException e) {
        throw new IOException(e.getCause());
      }
    }
  }

  @Test
  void oneQueryServesLaterConnectsUntilItsRouteProvesBad() throws IOException {
    long queries = ProcessMetric.PATH_QUERIES.get();
    long hits = ProcessMetric.PATH_HITS.get();

    router.route(KEY, new Connect());
    router.route(KEY, new Connect()).run();
    router.route(KEY, new Connect());

    assertThat(steps).containsExactly("query", "apply path", "query");
    assertThat(ProcessMetric.PATH_QUERIES.get() - queries).isEqualTo(2);
    assertThat(ProcessMetric.PATH_HITS.get() - hits).isEqualTo(1);
  }

  @Test
  void aRecordThatIsRefusedIsDroppedAndTheRouteIsResolvedAsUsual() throws IOException {
    router.route(KEY, new Connect());

    router.route(
        KEY,
        new Connect() {
          @Override
          public boolean apply(String path) {
            return false;
          }
        });
    router.route(KEY, new Connect());

    assertThat(steps).containsExactly("query", "query", "query");
  }

  @Test
  void aPortThatHasChangedEmptiesTheCache() throws IOException {
    for (String state : List.of("lid 1", "lid 1", "lid 2")) {
      router.observe("port", state);
      router.route(KEY, new Connect());
    }

    assertThat(steps).containsExactly("query", "apply path", "query");
  }

  @Test
  void aRefusalFailsThoseWhoWaitWithoutAnotherQuery() {
    assertThatThrownBy(waiterBehind(new IOException("busy"))::get).hasRootCauseMessage("busy");
    assertThat(steps).isEmpty();
  }

  @Test
  void oneWhoWaitsTakesOverFromAnInterruptedConnect() throws Exception {
    waiterBehind(new InterruptedIOException()).get();

    assertThat(steps).containsExactly("query");
  }

  @Test
  void eachSpellOfFailuresIsLoggedOnce() throws IOException {
    Logger log = Logger.getLogger("io.weft.rdma");
    List<String> warnings = new ArrayList<>();
    log.setFilter(entry -> !warnings.add(entry.getLevel() + " " + entry.getParameters()[0]));
    try {
      for (String reason : List.of("first", "second")) {
        for (int i = 0; i < 3; i++) {
          Connect refused = failing(() -> {}, new IOException(reason));
          assertThatThrownBy(() -> router.ask(refused)).hasMessage(reason);
        }
        router.ask(new Connect());
      }
    } finally {
      log.setFilter(null);
    }

    assertThat(warnings).containsExactly("WARNING first", "WARNING second");
  }

  /** A connect that waits for a query, which then fails. */
  private Future<Runnable> waiterBehind(IOException failure) {
    FutureTask<Runnable> waiter = new FutureTask<>(() -> router.route(KEY, new Connect()));
    Connect first =
        failing(
            () -> {
              new Thread(waiter).start();
              assertDoesNotThrow(() -> waiting.await());
            },
            failure);
    assertThatThrownBy(() -> router.route(KEY, first)).isSameAs(failure);
    return waiter;
  }

  private Connect failing(Runnable before, IOException failure) {
    return new Connect() {
      @Override
      public Optional<String> query() throws IOException {
        before.run();
        throw failure;
      }
    };
  }
}
