package io.weft.cli;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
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

/** Changes a group's replicas, one at a time. */
@Command(
    name = "replica",
    description = {
      "Adds a replica to a group, or removes one. The URL lists the group's nodes.",
      "Start a new replica first, with an empty folder; add returns once it has caught up."
    })
final class ReplicaCommand implements Callable<Integer> {
  private static final long ASK_MILLIS = 100;

  /** The most connections to try. Removing the leader ends one of them. */
  private static final int MOST_CONNECTIONS = 5;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(index = "0", paramLabel = "ACTION", description = "add or remove.")
  private String action = "";

  @Parameters(
      index = "1",
      paramLabel = "REPLICA",
      description = "NAME=HOST:PORT to add, as in --replicas, or the NAME to remove.")
  private String replica = "";

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  private boolean hasAsked;

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    Request.ChangeMembership change = change();
    for (int connections = 1; ; connections++) {
      AdminConnection admin = node.connect();
      try (admin) {
        String replicas = carryOut(change, admin);
        Main.console(spec)
            .println(
                json ? Json.line(Map.of("replicas", replicas)) : "The replicas are " + replicas);
        return 0;
      } catch (JMSException e) {
        boolean isLinkLost = e.getClass() == JMSException.class;
        if (!isLinkLost || connections == MOST_CONNECTIONS) {
          throw e;
        }
      }
    }
  }

  private Request.ChangeMembership change() {
    if (action.equals("remove")) {
      return new Request.ChangeMembership(replica.strip(), "");
    }
    if (!action.equals("add")) {
      throw misuse("ACTION must be add or remove, not " + Printable.quote(action));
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
