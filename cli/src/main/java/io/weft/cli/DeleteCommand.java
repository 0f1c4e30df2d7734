package io.weft.cli;

import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply.Progress;
import io.weft.core.protocol.Request;
import io.weft.node.metric.Json;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Removes a queue or a durable subscription. */
@Command(
    name = "delete",
    description = {
      "Deletes a queue or a durable subscription, with its messages.",
      "It is refused while there are consumers."
    })
final class DeleteCommand implements Callable<Integer> {
  @Mixin private QueueOperation operation = new QueueOperation();
  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    NamedQueue source = operation.source();
    Progress done = operation.run(node, taken -> new Request.Delete(source), "Dropped", 0);
    String dropped = QueueOperation.messages(done.taken());
    operation.report(
        done.isDeleted()
            ? "Deleted the " + source + " and " + dropped + "."
            : "Dropped " + dropped + ".",
        Json.object("deleted", done.isDeleted(), "dropped", done.taken()));
    if (!done.isDeleted()) {
      throw new IOException("The " + source + " stays, since a producer is using it");
    }
    return 0;
  }
}
