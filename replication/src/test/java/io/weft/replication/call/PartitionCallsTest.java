package io.weft.replication.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.ReplicaList;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.partition.PartitionCall;
import io.weft.replication.layout.Assignment;
import io.weft.replication.layout.Directory;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.Layout;
import io.weft.replication.wire.PeerDialer;
import io.weft.replication.wire.PeerServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three machines with real ports. The partition 0 is held by b and c, and a calls it. */
class PartitionCallsTest {
  private final Map<String, Machine> machines = new TreeMap<>();
  private volatile Layout layout;

  private record Taken(PartitionCall call, Consumer<Reply> answer) {}

  private final class Machine {
    final BlockingQueue<Taken> taken = new LinkedBlockingQueue<>();
    final Directory directory;
    final PartitionCalls calls;
    final PeerServer port;
    volatile boolean leads;

    Machine(String name) throws IOException {
      directory = new Directory(name, 1);
      calls =
          new PartitionCalls(
              name,
              () -> layout,
              directory,
              new PeerDialer(Settings.DEFAULTS.with(ReplicaSettings.ELECTION_TIMEOUT, "4000")),
              8000,
              (partition, call, answer) -> leads && taken.add(new Taken(call, answer)));
      port =
          new PeerServer(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
              Settings.DEFAULTS,
              (kind, group, question, answer) -> calls.onFrame(question));
    }

    Taken next() throws InterruptedException {
      return Objects.requireNonNull(taken.poll(30, TimeUnit.SECONDS));
    }
  }

  @BeforeEach
  void start() throws IOException {
    ReplicaList list = ReplicaList.parse("");
    for (String name : List.of("a", "b", "c")) {
      machines.put(name, new Machine(name));
      list = list.with(name, "127.0.0.1:" + machines.get(name).port.address().getPort());
    }
    Assignment first = new Assignment(1, 1, List.of("b", "c"), "", "", "", "");
    layout = new Layout(1, 1, 2, 1, list, Set.of(), List.of(first));
  }

  @AfterEach
  void stop() {
    machines.values().forEach(each -> each.calls.close());
    machines.values().forEach(each -> each.port.close());
  }

  private CompletableFuture<Reply> call(PartitionCall call) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    machines.get("a").calls.call(0, call, reply::complete);
    return reply;
  }

  @Test
  void aLargeCallThatIsNotYetAnsweredHoldsUpNoOther() throws Exception {
    Machine leader = machines.get("b");
    leader.leads = true;
    PartitionCall large = new PartitionCall.Describe("x".repeat(9 << 20), true, List.of());
    CompletableFuture<Reply> slow = call(large);
    CompletableFuture<Reply> quick = call(new PartitionCall.Ping());

    Taken small = leader.next();
    assertThat(small.call).isEqualTo(new PartitionCall.Ping());
    Taken whole = leader.next();
    assertThat(whole.call.equals(large)).isTrue();
    small.answer.accept(Reply.DONE);
    assertThat(quick.get()).isEqualTo(Reply.DONE);
    assertThat(slow).isNotDone();
    Reply answer = new Reply.Failed(ErrorCode.LIMIT, "y".repeat(1 << 20));
    whole.answer.accept(answer);
    assertThat(slow.get().equals(answer)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCallGoesOnFromAFormerLeaderAndIsCarriedOutOnce(boolean isDead) throws Exception {
    machines.get("a").directory.learn(new Gossip.Leader(0, 1, "b"));
    if (isDead) {
      machines.get("b").port.close();
    }
    machines.get("c").leads = true;
    CompletableFuture<Reply> reply = call(new PartitionCall.Ping());
    machines.get("c").next().answer.accept(Reply.DONE);

    assertThat(reply.get()).isEqualTo(Reply.DONE);
    assertThat(machines.values()).allSatisfy(each -> assertThat(each.taken).isEmpty());
  }

  @Test
  void aCallFailsWithoutALeaderAndIsNotRepeatedOnceOneHasTakenIt() throws Exception {
    machines.get("b").leads = true;
    CompletableFuture<Reply> taken = call(new PartitionCall.Ping());
    machines.get("b").next();
    machines.get("b").leads = false;
    machines.get("a").directory.learn(new Gossip.Leader(0, 2, "c"));
    CompletableFuture<Reply> unled = call(new PartitionCall.Ping());

    assertThat(unled.get().toString()).contains("UNAVAILABLE", "no leader");
    assertThat(taken.get().toString()).contains("UNAVAILABLE", "leader has changed");
  }
}
