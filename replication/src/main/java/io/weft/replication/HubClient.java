package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.GroupState;
import io.weft.replication.layout.Layout;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Sends this machine's reports to its hub, which is the first partition's leader. While that does
 * not answer, the next that does stands in, so the machines still learn who leads the other
 * partitions. For one thread, which it never blocks.
 */
final class HubClient implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");

  private final Map<String, Hub> hubs = new HashMap<>();
  private final ExecutorService exchanges =
      Executors.newCachedThreadPool(work -> Threads.daemon("weft-replica-report", work));
  private final MachineContext machine;
  private final Directions directions;

  /** One other machine. An exchange has the client to itself while it is under way. */
  private static final class Hub {
    final PeerClient client;
    volatile boolean isBusy;
    volatile boolean hasFailed;
    volatile long version = Long.MAX_VALUE;
    Deadline overdue = Deadline.NEVER;

    Hub(PeerClient client) {
      this.client = client;
    }
  }

  HubClient(MachineContext machine, Directions directions) {
    this.machine = machine;
    this.directions = directions;
  }

  void report(Layout layout, List<GroupState> groups) {
    Set<String> used = new HashSet<>();
    for (String name : machine.directory().hubs(layout)) {
      used.add(name);
      Hub hub = hubs.computeIfAbsent(name, unused -> newHub(name, layout));
      if (!hub.isBusy) {
        begin(hub, layout, groups);
      }
      if (!hub.hasFailed && !hub.overdue.hasPassed()) {
        break;
      }
    }
    closeAllBut(used);
  }

  private Hub newHub(String name, Layout layout) {
    return new Hub(machine.dialer().newClient(name, layout.machines().endpointOf(name)));
  }

  private void begin(Hub hub, Layout layout, List<GroupState> groups) {
    hub.isBusy = true;
    hub.overdue = Deadline.afterMillis(machine.electionMillis());
    Gossip.Report report = machine.directory().report(layout, hub.version, groups);
    exchanges.execute(() -> exchange(hub, layout.cluster(), report));
  }

  private void exchange(Hub hub, long cluster, Gossip.Report report) {
    try {
      Decoder reply =
          hub.client.call(RpcKind.GOSSIP, cluster, out -> Gossip.CODEC.write(report, out));
      if (!(Gossip.CODEC.read(reply) instanceof Gossip.Answer answer)) {
        throw new MalformedException("a report in place of an answer");
      }
      hub.version = answer.version();
      hub.hasFailed = false;
      machine.directory().onAnswer(answer);
      machine.adopt(answer.layout());
      directions.onAnswer(answer);
    } catch (IOException | MalformedException e) {
      hub.hasFailed = true;
      LOG.log(Level.DEBUG, () -> "The report to " + hub.client.name() + " has failed", e);
    } finally {
      hub.isBusy = false;
    }
  }

  /** Closes the idle links to the other machines. */
  void closeAllBut(Set<String> used) {
    for (Iterator<Hub> all = hubs.values().iterator(); all.hasNext(); ) {
      Hub hub = all.next();
      if (!hub.isBusy && !used.contains(hub.client.name())) {
        hub.client.close();
        all.remove();
      }
    }
  }

  @Override
  public void close() {
    exchanges.shutdownNow();
    Quietly.close(() -> exchanges.awaitTermination(1, TimeUnit.MINUTES));
    closeAllBut(Set.of());
  }
}
