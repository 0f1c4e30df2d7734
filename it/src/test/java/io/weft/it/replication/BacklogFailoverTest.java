package io.weft.it.replication;

import io.weft.it.TestNode;
import io.weft.it.durability.Backlog;
import io.weft.it.durability.KillableNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Measures failovers of real replicas, with default settings, under each backlog of {@code
 * -Dweft.backlog=N,N}. Each message needs about 3.3 KiB of the temporary folder.
 */
@EnabledIfSystemProperty(named = "weft.backlog", matches = ".+")
class BacklogFailoverTest extends ProcessFixture {
  private static final int KILLS = 7;
  private static final int SENDS_BEFORE_A_KILL = 100;

  static Stream<Integer> counts() {
    return Stream.of(System.getProperty("weft.backlog").split(",", -1)).map(Integer::valueOf);
  }

  @ParameterizedTest
  @MethodSource("counts")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void sendsGoOnAfterEachKillAndTheBacklogDrainsInOrder(int count) throws Exception {
    for (String name : List.of("a", "b", "c")) {
      List<String> jvm = List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError");
      String[] flags = {"--name=" + name, "--replicas=" + group.replicaList("abc")};
      int port = group.address(name).getPort();
      nodes.put(name, own(new KillableNode(List.of(), port, folder.resolve(name), jvm, flags)));
      nodes.get(name).launch();
    }
    awaitAllLevel();
    ConnectionFactory factory =
        new WeftConnectionFactory(group.url("abc", "sendTimeout=" + TestNode.PATIENCE_MILLIS));
    Backlog.fill(factory, count);

    int sent = count;
    List<Long> millis = new ArrayList<>();
    try (JMSContext context = factory.createContext()) {
      JMSProducer producer = context.createProducer();
      while (millis.size() < KILLS) {
        KillableNode leader = nodes.get(leader());
        for (int i = 0; i < SENDS_BEFORE_A_KILL; i++) {
          Backlog.send(producer, sent++);
        }
        long killed = System.nanoTime();
        leader.kill();
        Backlog.send(producer, sent++);
        millis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - killed));
        leader.start();
        awaitAllLevel();
      }
    }
    System.out.printf(
        "%d messages: from SIGKILL to the next confirmed send, median %d ms of %s%n",
        count, millis.stream().sorted().toList().get(KILLS / 2), millis);
    Backlog.drain(factory, sent);
  }
}
