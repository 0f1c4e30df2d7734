package io.weft.node.admin;

import static io.weft.core.protocol.NodeSnapshot.Replica.Role.FOLLOWER;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Client;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.NodeSnapshot.Location;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Paths;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.NodeSnapshot.Subscriber;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Reply.PartitionSnapshot.Link;
import io.weft.node.metric.NodeMetric;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.turn.QueuedHost;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Three partitions, of which the machine a leads the first, and b the other two. */
class StatisticsTest {
  private static final Address DLQ = new Address(Address.Kind.QUEUE, "DLQ");
  private static final Address PRICES = new Address(Address.Kind.TOPIC, "prices.#");

  private final QueuedHost host = new QueuedHost();
  private final Scheduler scheduler = new Scheduler(host);
  private final List<Staged> all =
      List.of(new Staged(0, "a"), new Staged(1, "b"), new Staged(2, "b"));
  private final List<NodeSnapshot> gathered = new ArrayList<>();

  private final class Staged implements Partitions, Statistics.Source {
    final int number;
    final String machine;
    final Statistics statistics;
    final List<Backlog> backlogs = new ArrayList<>();
    final List<Subscriber> subscribers = new ArrayList<>();
    final List<Link> links = new ArrayList<>();
    boolean isFrozen;
    long followersLag;

    Staged(int number, String machine) {
      this.number = number;
      this.machine = machine;
      ReplicaGroup group =
          (ReplicaGroup)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {ReplicaGroup.class},
                  (self, method, arguments) ->
                      method.getName().equals("ownName") ? machine : replicas());
      statistics = new Statistics(scheduler, this, group, this);
    }

    List<Replica> replicas() {
      return List.of(
          new Replica(machine, "", LEADER, true, 0, 0),
          new Replica("c", "", FOLLOWER, false, followersLag, 0));
    }

    void has(Address address, String subscription, Flow flow) {
      backlogs.add(
          new Backlog(
              address, subscription, "", true, false, flow, Paths.NONE, Location.in(number)));
    }

    void hasQueue(String name, long depth) {
      Flow flow = new Flow(depth, 10 * depth, 5, 1, depth, 0);
      backlogs.add(
          Backlog.of(new Address(Address.Kind.QUEUE, name), false, flow, Paths.NONE)
              .at(Location.in(number)));
    }

    void hasSubscriber(long link, long id, long messages) {
      subscribers.add(
          new Subscriber(link, new Lag(id, PRICES, "", "tcp", false, false, messages, 0, 0, 0)));
    }

    @Override
    public NodeSnapshot snapshot() {
      return new NodeSnapshot(
          number + 1,
          0,
          backlogs,
          subscribers,
          links.stream().map(link -> new Client(link.number(), "", "", "", "tcp", false)).toList(),
          replicas(),
          List.of(
              new Figure(NodeMetric.CONNECTIONS.name(), links.size()),
              new Figure(NodeMetric.DISK_BYTES.name(), 100),
              new Figure(ProcessMetric.PATH_HITS.name(), 7)),
          NodeSnapshot.Omitted.NOTHING);
    }

    @Override
    public List<Link> links() {
      return links;
    }

    @Override
    public int self() {
      return number;
    }

    @Override
    public int count() {
      return all.size();
    }

    @Override
    public long identity() {
      return 1;
    }

    @Override
    public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
      Staged callee = all.get(partition);
      if (!callee.isFrozen) {
        scheduler.at(0, () -> callee.statistics.describe((PartitionCall.Describe) call, onReply));
      }
    }
  }

  private void pass(long millis) throws IOException {
    host.millis += millis;
    scheduler.beginTurn();
    host.runAll();
  }

  private void ask(int partition, SnapshotScope scope, UserAccount account) throws IOException {
    gathered.clear();
    all.get(partition).statistics.gather(scope, account, gathered::add, failure -> {});
    pass(0);
  }

  private NodeSnapshot look(int partition, SnapshotScope scope) throws IOException {
    ask(partition, scope, UserAccount.TRUSTED);
    return gathered.get(0);
  }

  @Test
  void messagesInTransitCountInTheirDestinationsDepthButNotInItsTotals() throws IOException {
    all.get(0).backlogs.add(Backlog.inTransitTo(DLQ, false, new Flow(2, 20, 9, 0, 50, 48)));
    all.get(1).hasQueue("DLQ", 3);

    NodeSnapshot snapshot = look(2, SnapshotScope.CLUSTER);

    assertThat(snapshot.destinations()).hasSize(1);
    assertThat(snapshot.destinations().get(0).flow()).isEqualTo(new Flow(5, 50, 9, 1, 3, 0));
    assertThat(snapshot.destinations().get(0).location()).isEqualTo(new Location(List.of(1), 2));
    assertThat(snapshot.metric(NodeMetric.DESTINATIONS)).isEqualTo(1);
  }

  @Test
  void aSubscriptionsPiecesAreOneRow() throws IOException {
    all.get(0).has(PRICES, "all", new Flow(1, 10, 30, 2, 4, 3));
    all.get(2).has(PRICES, "all", new Flow(2, 20, 70, 2, 2, 0));
    all.get(2).has(PRICES, "other", new Flow(0, 0, 0, 0, 0, 0));

    List<Backlog> rows = look(0, SnapshotScope.CLUSTER).destinations();

    assertThat(rows).extracting(Backlog::subscription).containsExactly("all", "other");
    assertThat(rows.get(0).flow()).isEqualTo(new Flow(3, 30, 70, 2, 6, 3));
    assertThat(rows.get(0).location().partitions()).containsExactly(0, 2);
  }

  @Test
  void aConnectionAndEachOfItsWildcardSubscribersCountOnce() throws IOException {
    all.get(0).links.add(new Link(1, 77));
    all.get(1).links.addAll(List.of(new Link(1, 88), new Link(2, 77)));
    all.get(0).hasSubscriber(1, 1, 1);
    all.get(0).hasSubscriber(1, 2, 10);
    all.get(1).hasSubscriber(1, 1, 500);
    all.get(1).hasSubscriber(2, 2, 2);
    all.get(1).hasSubscriber(2, 3, 20);

    NodeSnapshot snapshot = look(0, SnapshotScope.CLUSTER);

    assertThat(snapshot.metric(NodeMetric.CONNECTIONS)).isEqualTo(2);
    assertThat(snapshot.connections()).extracting(Client::number).containsExactly(3L, 4L);
    assertThat(snapshot.subscribers())
        .extracting(row -> row.connection() + ": " + row.lag().messages())
        .containsExactly("3: 3", "3: 30", "4: 500");
    assertThat(snapshot.subscribers())
        .extracting(row -> row.lag().subscriber())
        .doesNotHaveDuplicates();
  }

  @Test
  void theMachinesOwnSnapshotsAddUpToTheClusters() throws IOException {
    all.forEach(each -> each.hasQueue("q" + each.number, 1));
    all.forEach(each -> each.links.add(new Link(1, 77)));
    all.get(1).followersLag = 40;

    NodeSnapshot a = look(0, SnapshotScope.MACHINE);
    NodeSnapshot b = look(1, SnapshotScope.MACHINE);
    NodeSnapshot whole = look(0, SnapshotScope.CLUSTER);

    assertThat(a.destinations()).extracting(row -> row.address().name()).containsExactly("q0");
    assertThat(b.destinations()).hasSize(2);
    for (NodeMetric metric :
        List.of(NodeMetric.CONNECTIONS, NodeMetric.DESTINATIONS, NodeMetric.DISK_BYTES)) {
      assertThat(a.metric(metric) + b.metric(metric)).isEqualTo(whole.metric(metric)).isPositive();
    }
    assertThat(whole.metric(ProcessMetric.PATH_HITS) - a.metric(ProcessMetric.PATH_HITS))
        .as("the process of b, once")
        .isEqualTo(7);
    assertThat(a.partitions()).extracting(Partition::leader).containsExactly("a", "b", "b");
    assertThat(a.replicas())
        .containsExactly(
            new Replica("a", "", LEADER, true, 0, 0),
            new Replica("b", "", LEADER, false, 0, 0),
            new Replica("c", "", FOLLOWER, false, 40, 0));
  }

  @Test
  void aSilentPartitionIsMarkedAndIsWaitedForInFullOnlyOnce() throws IOException {
    all.forEach(each -> each.hasQueue("q" + each.number, 1));
    long before = look(0, SnapshotScope.CLUSTER).incarnation();
    all.get(1).isFrozen = true;

    ask(0, SnapshotScope.CLUSTER, UserAccount.TRUSTED);
    pass(1999);
    assertThat(gathered).isEmpty();
    pass(1);
    assertThat(gathered.get(0).partitions())
        .extracting(Partition::up)
        .containsExactly(true, false, true);
    assertThat(gathered.get(0).destinations()).hasSize(2);
    assertThat(gathered.get(0).incarnation())
        .as("so that no rate is negative")
        .isNotEqualTo(before);

    ask(0, SnapshotScope.CLUSTER, UserAccount.TRUSTED);
    pass(250);
    assertThat(gathered).hasSize(1);

    all.get(1).isFrozen = false;
    assertThat(look(0, SnapshotScope.CLUSTER).partitions()).allMatch(Partition::up);
  }

  @Test
  void aFarPartitionCutsItsListAfterItHasAppliedTheUsersRights() throws IOException {
    for (int i = 0; i < 5010; i++) {
      all.get(1).hasQueue("deep." + i, 9);
    }
    all.get(1).hasQueue("orders.new", 1);
    UserAccount clerk = new UserAccount("clerk", null, Set.of(new Grant(Right.MANAGE, "orders.#")));

    NodeSnapshot whole = look(0, SnapshotScope.CLUSTER);
    ask(0, SnapshotScope.CLUSTER, clerk);

    assertThat(whole.omitted().destinations()).isEqualTo(11);
    assertThat(whole.metric(NodeMetric.DESTINATIONS)).isEqualTo(5011);
    assertThat(gathered.get(0).destinations())
        .extracting(row -> row.address().name())
        .containsExactly("orders.new");
    NodeSnapshot seen = new SnapshotFilter(clerk, 10).of(whole);
    assertThat(seen.omitted()).isEqualTo(NodeSnapshot.Omitted.NOTHING);
    assertThat(seen.partitions()).hasSize(3).allMatch(row -> row.metrics().isEmpty());
  }
}
