package io.weft.cli;

import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply.Progress;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.metric.Json;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Moves waiting messages to another queue, or back to their own. */
@Command(
    name = "move",
    description = {
      "Moves waiting messages to another queue, or from DLQ back to where they came from.",
      "The exit status is 1 if some had nowhere to go back to."
    })
final class MoveCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private QueueOperation operation = new QueueOperation();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TARGET",
      converter = Converters.Name.class,
      description =
          "A queue. Default: for each message, the queue or subscription where it died or expired.")
  private String target = "";

  @Option(names = "--create", description = "Makes TARGET if it does not exist.")
  private boolean create;

  @Mixin private MessageFilterOptions filter = new MessageFilterOptions();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      description = "How long to wait when the target or the disk is full. Default: 10s.")
  private long timeout = 10_000;

  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (create && target.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "--create needs a TARGET");
    }
    NamedQueue source = operation.source();
    LongFunction<Request> move =
        taken ->
            new Request.Move(source, filter.selector, filter.countAfter(taken), target, create);
    Progress done = operation.run(node, move, "Moved", timeout);
    String where = target.isEmpty() ? "back" : "to the queue " + Printable.quote(target);
    operation.report(
        "Moved "
            + QueueOperation.messages(done.taken())
            + " from the "
            + source
            + " "
            + where
            + ".",
        Json.object("moved", done.taken(), "held", done.held(), "withoutOrigin", done.declined()));
    if (done.declined() > 0) {
      throw new IOException(
          "Left "
              + QueueOperation.messages(done.declined())
              + " where they are: they do not say where they died, or that was at a plain subscriber or in a subscription that is gone. Name a TARGET for those");
    }
    return 0;
  }
}
