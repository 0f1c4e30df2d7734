package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Deadline;
import io.weft.node.metric.Json;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Changes a group's replicas, one at a time, or its leader. */
@Command(
    name = "replica",
    description = {
      "Adds a replica to a group, removes one, or makes one the leader.",
      "Start a new replica first, with an empty folder; add returns once it has caught up."
    })
final class ReplicaCommand implements Callable<Integer> {
  private static final long ASK_MILLIS = 100;

  private static final long LEAD_MILLIS = 10_000;

  /** A new leader is ready by then, so the next connection does not warn that there is none. */
  private static final long HAND_OVER_MILLIS = 1000;

  /** The most connections to try. A change of leader ends one of them. */
  private static final int MOST_CONNECTIONS = 5;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(index = "0", paramLabel = "ACTION", description = "add, remove or lead.")
  private String action = "";

  @Parameters(
      index = "1",
      paramLabel = "REPLICA",
      description = "NAME=HOST:PORT to add, as in --replicas, or the NAME to remove or to lead.")
  private String replica = "";

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  private boolean hasAsked;

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    Request.ChangeMembership change = action.equals("lead") ? null : change();
    Deadline leadBy = Deadline.afterMillis(LEAD_MILLIS);
    for (int connections = 1; ; connections++) {
      AdminConnection admin = node.connect();
      try (admin) {
        if (change == null) {
          print("leader", "The leader is ", moveLead(admin, leadBy));
        } else {
          print("replicas", "The replicas are ", carryOut(change, admin));
        }
        return 0;
      } catch (JMSException e) {
        boolean isLinkLost = e.getClass() == JMSException.class;
        if (!isLinkLost || connections == MOST_CONNECTIONS) {
          throw e;
        }
        Thread.sleep(HAND_OVER_MILLIS);
      }
    }
  }

  private void print(String key, String lead, String value) throws IOException {
    Main.console(spec).println(json ? Json.line(Map.of(key, value)) : lead + value);
  }

  private String moveLead(AdminConnection admin, Deadline deadline)
      throws IOException, JMSException, InterruptedException {
    String name = replica.strip();
    while (!((Reply.MembershipChange) admin.call(new Request.MoveLead(name))).isOver()) {
      if (deadline.hasPassed()) {
        throw new IOException(
            "The replica "
                + name
                + " has not taken the lead. See in weft stat whether it is behind.");
      }
      Thread.sleep(ASK_MILLIS);
    }
    return name;
  }

  private Request.ChangeMembership change() {
    if (action.equals("remove")) {
      return new Request.ChangeMembership(replica.strip(), "");
    }
    if (!action.equals("add")) {
      throw misuse("ACTION must be add, remove or lead, not " + Printable.quote(action));
    }
    ReplicaList added;
    try {
      added = ReplicaList.parse(replica);
    } catch (IllegalArgumentException e) {
      throw misuse(
          "REPLICA must be one of " + e.getMessage() + ", not " + Printable.quote(replica));
    }
    if (added.size() != 1) {
      throw misuse("Add one replica at a time, as NAME=HOST:PORT");
    }
    String name = added.names().iterator().next();
    return new Request.ChangeMembership(name, added.addressOf(name));
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }

  /** Returns the list that {@code --replicas} is to be from now on. */
  private String carryOut(Request.ChangeMembership change, AdminConnection admin)
      throws IOException, JMSException, InterruptedException {
    // The node treats the removal of an unknown name as a harmless repeat, so check the name here.
    List<NodeSnapshot.Replica> before = SnapshotQuery.take(admin, 0).replicas();
    if (!hasAsked
        && change.address().isEmpty()
        && !before.isEmpty()
        && before.stream().noneMatch(each -> each.name().equals(change.name()))) {
      throw new IOException(
          "There is no replica " + Printable.quote(change.name()) + " among " + listOf(before));
    }
    hasAsked = true;
    while (!((Reply.MembershipChange) admin.call(change)).isOver()) {
      Thread.sleep(ASK_MILLIS);
    }
    return listOf(
        SnapshotQuery.take(admin, 0).replicas().stream()
            .filter(each -> !change.address().isEmpty() || !each.name().equals(change.name()))
            .toList());
  }

  private static String listOf(List<NodeSnapshot.Replica> replicas) {
    return replicas.stream()
        .map(each -> each.name() + "=" + each.address())
        .collect(Collectors.joining(","));
  }
}
