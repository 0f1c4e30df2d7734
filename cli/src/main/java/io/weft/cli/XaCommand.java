package io.weft.cli;

import io.weft.core.control.BranchId;
import io.weft.core.settings.Printable;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Lets an operator do what a transaction manager's recovery would. */
@Command(
    name = "xa",
    description = {
      "Lists the XA transactions that are in doubt, or settles one.",
      "The exit status is 0 only if the node has done it."
    })
final class XaCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(index = "0", paramLabel = "ACTION", description = "list, commit or rollback.")
  private String action = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "XID",
      description = "The transaction to settle, as list prints it.")
  private @Nullable String xid;

  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, JMSException, XAException {
    checkArguments();
    try (WeftConnectionFactory factory = node.factory();
        XAConnection connection = factory.createXAConnection()) {
      XAResource resource = connection.createXASession().getXAResource();
      Map<String, Xid> inDoubt = new LinkedHashMap<>();
      for (Xid each : resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
        inDoubt.put(BranchId.of(each).toString(), each);
      }
      if (xid == null) {
        for (String each : inDoubt.keySet()) {
          Main.console(spec).println(each);
        }
      } else {
        settle(resource, inDoubt, xid);
      }
    }
    return 0;
  }

  private void checkArguments() {
    if (!List.of("list", "commit", "rollback").contains(action)) {
      throw misuse("ACTION must be list, commit or rollback, not " + Printable.quote(action));
    }
    if (action.equals("list") != (xid == null)) {
      throw misuse(action + (xid == null ? " needs an XID" : " takes no XID"));
    }
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }

  /** Takes only what is in doubt, since a rollback would also end an application's live work. */
  private void settle(XAResource resource, Map<String, Xid> inDoubt, String name)
      throws IOException, XAException {
    Xid chosen = inDoubt.get(name.toLowerCase(Locale.ROOT));
    if (chosen == null) {
      throw new XAException(
          "No transaction " + Printable.quote(name) + " is in doubt; see weft xa list");
    }
    if (action.equals("commit")) {
      resource.commit(chosen, false);
      Main.console(spec).println("Committed " + name);
    } else {
      resource.rollback(chosen);
      Main.console(spec).println("Rolled back " + name);
    }
  }
}
