package io.weft.cli;

import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.node.metric.Json;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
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

  /** The sum over the pieces so far. It counts as deleted while all of them are. */
  private Reply.Progress progress = new Reply.Progress(0, 0, 0, false, true);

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
   * Runs an operation to its end, in each partition that has a piece of its source. If that fails
   * partway, the error says how far it got.
   *
   * @param first makes a piece's first request, from how many messages the earlier pieces gave
   * @param verb what happens to a message that is taken, as in "Moved"
   * @param patienceMillis how long a slice may go without room
   */
  Reply.Progress run(
      NodeOptions node, LongFunction<Request> first, String verb, long patienceMillis)
      throws IOException, InterruptedException {
    try (AdminConnection admin = node.connect();
        Progress line = new Progress(spec.commandLine().getErr())) {
      List<Integer> partitions = admin.partitionsOf(source());
      checkTarget(admin, first.apply(0));
      int missing = 0;
      for (int partition : partitions) {
        Reply.Progress earlier = progress;
        Piece piece = new Piece(admin, partition, line, verb, patienceMillis);
        try {
          run(piece, first.apply(earlier.taken()));
        } catch (InvalidDestinationException e) {
          // A partition has a piece only once it has had a use for one.
          if (progress.taken() > earlier.taken() || ++missing == partitions.size()) {
            throw e;
          }
        }
      }
      return progress;
    } catch (JMSException e) {
      String done = verb + " " + messages(progress.taken()) + " for certain, and stopped. ";
      throw new IOException((progress.taken() == 0 ? "" : done) + Printable.reason(e), e);
    }
  }

  private void run(Piece piece, Request first) throws JMSException, InterruptedException {
    Reply.Progress earlier = progress;
    Request next = first;
    do {
      Reply.Progress here = piece.slice(next, progress.taken());
      progress =
          new Reply.Progress(
              earlier.taken() + here.taken(),
              earlier.held() + here.held(),
              earlier.declined() + here.declined(),
              here.isOver(),
              earlier.isDeleted() && here.isDeleted());
      next = new Request.Proceed();
    } while (!progress.isOver());
  }

  /** A move's source cannot tell whether a queue of another partition exists. */
  private static void checkTarget(AdminConnection admin, Request first) throws JMSException {
    if (admin.partitions() > 1
        && first instanceof Request.Move move
        && !move.target().isEmpty()
        && !move.create()) {
      admin.callAtQueue(move.target(), new Request.FindTarget(move.target()));
    }
  }

  /** The operation in one partition. */
  private record Piece(
      AdminConnection admin, int partition, Progress line, String verb, long patienceMillis) {
    Reply.Progress slice(Request request, long taken) throws JMSException, InterruptedException {
      String soFar = verb + " " + messages(taken) + " so far";
      line.update(soFar);
      Deadline deadline = Deadline.afterMillis(patienceMillis);
      while (true) {
        try {
          return (Reply.Progress) admin.call(partition, request);
        } catch (ResourceAllocationException full) {
          line.update(soFar + ", and waiting for room");
          if (deadline.hasPassed()) {
            throw full;
          }
          Thread.sleep(RETRY_MILLIS);
        }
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
