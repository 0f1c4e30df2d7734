package io.weft.cli;

import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Reply.Machines.Machine;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Deadline;
import io.weft.jms.error.Errors;
import io.weft.node.metric.Json;
import io.weft.node.partition.Partitions;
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

/** Shows or changes a group's replicas, one at a time, its leaders or its partitions. */
@Command(
    name = "replica",
    description = {
      "Lists the replicas, adds one, removes one, makes one a leader, or adds partitions.",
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

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "list, which is the default, add, remove, lead, balance, partitions or copies.")
  private String action = "list";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "WHICH",
      description =
          "NAME=HOST:PORT to add, as in --replicas, the NAME to remove or to lead, or the number of partitions or copies.")
  private String replica = "";

  @Option(
      names = "--partition",
      paramLabel = "N",
      description = "The partition whose lead is to move. Default: 0.")
  private int partition;

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  private boolean hasAsked;

  /** One action, which is begun again on each new connection. */
  private interface Action {
    void run(AdminConnection admin) throws IOException, JMSException, InterruptedException;
  }

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    Action chosen = choose();
    for (int connections = 1; ; connections++) {
      AdminConnection admin = action.equals("list") ? node.connectForStats() : connectToFirst();
      try (admin) {
        chosen.run(admin);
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

  /** The first partition's leader is the one that changes a cluster. */
  private AdminConnection connectToFirst() throws IOException, JMSException {
    ConnectionUrl target = node.target();
    return new AdminConnection(
        Errors.get(() -> ThreadedDriver.connectTo(target, Partitions.FIRST)));
  }

  private Action choose() {
    if (!List.of("list", "add", "remove", "lead", "balance", "partitions", "copies")
        .contains(action)) {
      throw misuse(
          "ACTION must be list, add, remove, lead, balance, partitions or copies, not "
              + Printable.quote(action));
    }
    if (replica.isEmpty() != (action.equals("list") || action.equals("balance"))) {
      throw misuse(action + (replica.isEmpty() ? " needs WHICH" : " takes no WHICH"));
    }
    if (partition != 0 && !action.equals("lead")) {
      throw misuse("--partition goes only with lead");
    }
    Deadline leadBy = Deadline.afterMillis(LEAD_MILLIS);
    return switch (action) {
      case "list" -> this::list;
      case "lead" -> admin -> print("leader", "The leader is ", moveLead(admin, leadBy));
      case "balance" -> until(new Request.UnpinLeads(), "pinned", "Pinned leads: ", 0);
      case "partitions" ->
          until(new Request.AddPartitions(number()), action, "Partitions: ", number());
      case "copies" ->
          until(new Request.SetCopies(number()), action, "Copies of each partition: ", number());
      default -> {
        Request.ChangeMembership change = change();
        yield admin -> print("replicas", "The replicas are ", carryOut(change, admin));
      }
    };
  }

  private int number() {
    if (!replica.matches("\\d{1,9}")) {
      throw misuse("The " + action + " must be a number, not " + Printable.quote(replica));
    }
    return Integer.parseInt(replica);
  }

  private Action until(Request change, String key, String lead, int value) {
    return admin -> {
      repeat(change, admin);
      print(key, lead, value);
    };
  }

  private static void repeat(Request change, AdminConnection admin)
      throws JMSException, InterruptedException {
    while (!((Reply.MembershipChange) admin.call(change)).isOver()) {
      Thread.sleep(ASK_MILLIS);
    }
  }

  private void list(AdminConnection admin) throws IOException, JMSException {
    NodeSnapshot snapshot = SnapshotQuery.take(admin, 0);
    boolean isGroup = snapshot.partitions().isEmpty() && !snapshot.replicas().isEmpty();
    Reply.Machines machines = isGroup ? MachineTable.ofGroup(snapshot) : machines(admin);
    List<String> lines = isGroup ? ReplicaTable.of(snapshot) : MachineTable.of(machines, snapshot);
    Main.console(spec)
        .println(
            json
                ? Json.line(MachineTable.tree(machines, snapshot))
                : String.join(System.lineSeparator(), lines));
  }

  private static Reply.Machines machines(AdminConnection admin) throws JMSException {
    return (Reply.Machines) admin.call(new Request.GetMachines());
  }

  private void print(String key, String lead, Object value) throws IOException {
    Main.console(spec).println(json ? Json.line(Map.of(key, value)) : lead + value);
  }

  private String moveLead(AdminConnection admin, Deadline deadline)
      throws IOException, JMSException, InterruptedException {
    String name = replica.strip();
    Request move =
        partition == 0 ? new Request.MoveLead(name) : new Request.PinLead(name, partition);
    while (!((Reply.MembershipChange) admin.call(move)).isOver()) {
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
    ReplicaList added;
    try {
      added = ReplicaList.parse(replica);
    } catch (IllegalArgumentException e) {
      throw misuse("WHICH must be one of " + e.getMessage() + ", not " + Printable.quote(replica));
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
    List<Machine> before = members(admin);
    if (!hasAsked
        && change.address().isEmpty()
        && !before.isEmpty()
        && before.stream().noneMatch(each -> each.name().equals(change.name()))) {
      throw new IOException(
          "There is no replica " + Printable.quote(change.name()) + " among " + listOf(before));
    }
    hasAsked = true;
    repeat(change, admin);
    return listOf(
        members(admin).stream()
            .filter(each -> !change.address().isEmpty() || !each.name().equals(change.name()))
            .toList());
  }

  /** Asks for the machines only where there are partitions, since an earlier release cannot say. */
  private static List<Machine> members(AdminConnection admin) throws JMSException {
    NodeSnapshot snapshot = SnapshotQuery.take(admin, 0);
    boolean isCluster = !snapshot.partitions().isEmpty() && !snapshot.replicas().isEmpty();
    return (isCluster ? machines(admin) : MachineTable.ofGroup(snapshot)).machines();
  }

  private static String listOf(List<Machine> replicas) {
    return replicas.stream()
        .map(each -> each.name() + "=" + each.address())
        .collect(Collectors.joining(","));
  }
}
