package io.weft.cli;

import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.node.metric.Json;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * The flags and the request loop that purge, move and delete share. The node does such an operation
 * in slices, one for each request.
 */
final class QueueOperation {
  private static final long RETRY_MILLIS = 20;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec = CommandSpec.create();

  @Parameters(
      index = "0",
      paramLabel = "NAME",
      converter = Converters.Name.class,
      description = "A queue that exists.")
  private String name = "";

  @Option(names = "--subscription", description = "NAME is a durable subscription.")
  private boolean subscription;

  @Option(
      names = "--client-id",
      paramLabel = "ID",
      converter = Converters.Name.class,
      description = "That subscription's client id, if it has one.")
  private String clientId = "";

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  private Reply.Progress progress = new Reply.Progress(0, 0, 0, false, false);

  static String messages(long count) {
    return count + (count == 1 ? " message" : " messages");
  }

  NamedQueue source() {
    if (!subscription && !clientId.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "--client-id needs --subscription");
    }
    return new NamedQueue(name, subscription, clientId);
  }

  /**
   * Runs an operation to its end. If that fails partway, the error says how far it got.
   *
   * @param verb what happens to a message that is taken, as in "Moved"
   * @param patienceMillis how long a slice may go without room
   */
  Reply.Progress run(NodeOptions node, Request first, String verb, long patienceMillis)
      throws IOException, InterruptedException {
    try (AdminConnection admin = node.connect();
        Progress line = new Progress(spec.commandLine().getErr())) {
      for (Request next = first; !progress.isOver(); next = new Request.Proceed()) {
        String soFar = verb + " " + messages(progress.taken()) + " so far";
        line.update(soFar);
        Runnable onFull = () -> line.update(soFar + ", and waiting for room");
        progress = slice(admin, next, Deadline.afterMillis(patienceMillis), onFull);
      }
      return progress;
    } catch (JMSException e) {
      String done = verb + " " + messages(progress.taken()) + " for certain, and stopped. ";
      throw new IOException((progress.taken() == 0 ? "" : done) + Printable.reason(e), e);
    }
  }

  private static Reply.Progress slice(
      AdminConnection admin, Request request, Deadline deadline, Runnable onFull)
      throws JMSException, InterruptedException {
    while (true) {
      try {
        return (Reply.Progress) admin.call(request);
      } catch (ResourceAllocationException full) {
        onFull.run();
        if (deadline.hasPassed()) {
          throw full;
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  /**
   * Writes the outcome as text or as JSON. The text also says how many messages consumers still
   * hold.
   */
  void report(String words, Map<String, @Nullable Object> figures) throws IOException {
    long held = progress.held();
    String kept =
        held == 0 ? "" : " Left " + messages(held) + " that consumers have not acknowledged.";
    Main.console(spec).println(json ? Json.line(figures) : words + kept);
  }
}
