package io.weft.cli;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Reply.PreparedParts.Row;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Lets an operator list and settle in-doubt XA transactions, as a transaction manager's recovery
 * would.
 */
@Command(
    name = "xa",
    description = {
      "Lists the XA transactions that are in doubt, or settles one.",
      "The node keeps that outcome for the transaction manager, until it is forgotten.",
      "The exit status is 0 only if the node has done it."
    })
final class XaCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      index = "0",
      paramLabel = "ACTION",
      description =
          "list, commit, rollback, settled (lists the outcomes that are kept), forget, or parts (lists what waits for another partition).")
  private String action = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "XID",
      description = "The transaction, as list or settled prints it.")
  private @Nullable String xid;

  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, JMSException, XAException {
    checkArguments();
    try (AdminConnection admin = node.connect()) {
      if (action.equals("parts")) {
        printParts((Reply.PreparedParts) admin.call(new Request.ListParts()));
        return 0;
      }
      Reply.InDoubt found = (Reply.InDoubt) admin.call(new Request.XaRecover());
      switch (action) {
        case "list" -> print(found.xids(), "");
        case "settled" -> {
          print(found.committed(), " committed");
          print(found.rolledBack(), " rolled back");
        }
        case "forget" -> forget(admin, found);
        default -> settle(admin, found, action.equals("commit"));
      }
    }
    return 0;
  }

  private void print(List<BranchId> branches, String suffix) throws IOException {
    for (BranchId each : branches) {
      Main.console(spec).println(each + suffix);
    }
  }

  /** Prints what there is, and then fails if that may not be all. */
  private void printParts(Reply.PreparedParts found) throws IOException, XAException {
    Comparator<Row> order = Comparator.comparingInt(Row::partition);
    for (Row part : found.parts().stream().sorted(order).toList()) {
      Main.console(spec)
          .println(
              "%s %s in partition %d, decided by partition %d, %d s old"
                  .formatted(
                      part.xid(),
                      part.kind(),
                      part.partition(),
                      part.coordinator(),
                      part.seconds()));
    }
    if (!found.silent().isEmpty()) {
      throw new XAException(
          "The list lacks the parts in the partitions that did not answer: "
              + found.silent().stream().sorted().toList());
    }
  }

  private void checkArguments() {
    if (!List.of("list", "commit", "rollback", "settled", "forget", "parts").contains(action)) {
      throw misuse(
          "ACTION must be list, commit, rollback, settled, forget or parts, not "
              + Printable.quote(action));
    }
    if (List.of("list", "settled", "parts").contains(action) != (xid == null)) {
      throw misuse(action + (xid == null ? " needs an XID" : " takes no XID"));
    }
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }

  /**
   * Settles only a branch that is in doubt, since a rollback would also end an application's live
   * work.
   */
  private void settle(AdminConnection admin, Reply.InDoubt found, boolean commit)
      throws IOException, JMSException, XAException {
    BranchId chosen = choose(found.xids().stream(), "is in doubt; see weft xa list");
    check(admin.callAtBranch(new Request.XaDecide(chosen, commit)));
    Main.console(spec).println((commit ? "Committed " : "Rolled back ") + xid);
  }

  private void forget(AdminConnection admin, Reply.InDoubt found)
      throws IOException, JMSException, XAException {
    BranchId chosen =
        choose(
            Stream.concat(found.committed().stream(), found.rolledBack().stream()),
            "was settled by hand; see weft xa settled");
    check(admin.callAtBranch(new Request.XaForget(chosen)));
    Main.console(spec).println("Forgot " + xid);
  }

  private BranchId choose(Stream<BranchId> branches, String wanted) throws XAException {
    String name = Objects.requireNonNull(xid);
    return branches
        .filter(each -> each.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () -> new XAException("No transaction " + Printable.quote(name) + " " + wanted));
  }

  private static void check(Reply reply) throws XAException {
    if (reply instanceof Reply.XaFailed failed) {
      throw new XAException(failed.reason());
    }
  }
}
