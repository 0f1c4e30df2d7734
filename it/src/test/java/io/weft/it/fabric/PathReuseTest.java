package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.transport.InProcess;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import io.weft.rdma.path.PathResolver;
import io.weft.rdma.verbs.PortState;
import jakarta.jms.Connection;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** The path cache, which is for InfiniBand, made to work on whatever device there is. */
@Tag("rdma")
class PathReuseTest {
  private Object routes;
  private Object usualRule;
  private long queries;
  private long hits;

  @BeforeEach
  void cacheOnAnyFabric() throws ReflectiveOperationException {
    routes = field("SHARED").get(null);
    usualRule = field("hasRouteService").get(routes);
    field("hasRouteService").set(routes, (Predicate<PortState>) port -> true);
    ((PathResolver<?>) field("router").get(routes)).forget();
    queries = ProcessMetric.PATH_QUERIES.get();
    hits = ProcessMetric.PATH_HITS.get();
  }

  @AfterEach
  void cacheAsUsual() throws ReflectiveOperationException {
    field("hasRouteService").set(routes, usualRule);
  }

  @Test
  void aRecordFromOneConnectRoutesLaterOnesAlsoAfterAllLinksHaveClosed() throws IOException {
    for (int i = 0; i < 3; i++) {
      try (Rig rig = new Rig()) {
        InProcess.Pair pair = rig.pair();
        Rig.assertCarries(pair.client(), pair.node());
        Rig.assertCarries(pair.node(), pair.client());
      }
      Kernel.awaitIdle();
    }

    assertCounts(1, 2);
  }

  @Test
  void connectsAtTheSameTimeShareOneQuery() throws Exception {
    CyclicBarrier together = new CyclicBarrier(4);
    List<Background<Void>> connects = new ArrayList<>();
    for (int i = 0; i < together.getParties(); i++) {
      connects.add(
          Background.start(
              () -> {
                try (Rig rig = new Rig()) {
                  together.await();
                  rig.pair();
                }
                return null;
              }));
    }
    for (Background<Void> connect : connects) {
      connect.result();
    }

    assertCounts(1, 3);
  }

  @Test
  void aFailedConnectDropsItsPath() throws IOException {
    try (Rig rig = new Rig()) {
      byte[] offer = rig.prepareLink().offer();
      rig.connect(offer);
      assertThatThrownBy(() -> rig.connect(offer)).hasMessageContaining("token");
      rig.pair();
    }

    assertCounts(2, 1);
  }

  @Test
  void aLinkThatBreaksDropsItsPath() throws Exception {
    try (TestNode node = TestNode.start("rdma");
        WeftConnectionFactory factory = node.factory();
        Connection connection = factory.createConnection()) {
      ReflectionSupport.invokeMethod(
          BrokenLinkTest.class.getDeclaredMethod("breakLink", Connection.class),
          new BrokenLinkTest(),
          connection);
      await().atMost(Rig.PATIENCE).until(() -> factory.getMetric(WeftMetric.RECONNECTS) == 1);
    }

    assertCounts(2, 0);
  }

  @Test
  void aFabricWithoutARouteServiceHasNoCache() throws Exception {
    assumeTrue(Files.exists(Path.of("/sys/class/infiniband/rxe0")));
    cacheAsUsual();
    try (Rig rig = new Rig()) {
      rig.pair();
      rig.pair();
    }

    assertCounts(2, 0);
  }

  private void assertCounts(long newQueries, long newHits) {
    assertThat(
            List.of(
                ProcessMetric.PATH_QUERIES.get() - queries, ProcessMetric.PATH_HITS.get() - hits))
        .as("queries and hits")
        .containsExactly(newQueries, newHits);
  }

  private static Field field(String name) throws ReflectiveOperationException {
    Field field = Class.forName("io.weft.rdma.cm.ConnectRoutes").getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
