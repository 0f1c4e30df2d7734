package io.weft.cli;

import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply.Progress;
import io.weft.core.protocol.Request;
import io.weft.node.metric.Json;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Drops waiting messages. */
@Command(
    name = "purge",
    description = "Drops the waiting messages of a queue or a durable subscription.")
final class PurgeCommand implements Callable<Integer> {
  @Mixin private QueueOperation operation = new QueueOperation();
  @Mixin private MessageFilterOptions filter = new MessageFilterOptions();
  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    NamedQueue source = operation.source();
    LongFunction<Request> purge =
        taken -> new Request.Purge(source, filter.selector, filter.countAfter(taken));
    Progress done = operation.run(node, purge, "Purged", 0);
    operation.report(
        "Purged " + QueueOperation.messages(done.taken()) + " from the " + source + ".",
        Json.object("purged", done.taken(), "held", done.held()));
    return 0;
  }
}
