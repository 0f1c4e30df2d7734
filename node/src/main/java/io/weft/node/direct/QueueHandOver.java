package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Request;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.TakenMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes over the messages of a queue's linked paths. Both ends give the node what they hold, so a
 * message survives the death of either, and a frozen one holds up nothing for long.
 *
 * <p>The messages that a consumer's application may have are needed at once, since its next call
 * can settle them. The others wait for their producer, who alone has all that it sent, so that they
 * take their places in the order of sending.
 */
final class QueueHandOver extends HandOver {
  private final MessageQueue queue;
  private final boolean hasSeveralConsumers;

  QueueHandOver(DirectDestination destination, MessageQueue queue, List<LinkedProducer> producers) {
    super(destination, producers);
    this.queue = queue;
    hasSeveralConsumers = producers.get(0).paths.size() > 1;
  }

  @Override
  void onConsumerLeft(List<LinkedPath> paths, Request.ConsumerLeft report) {
    for (int i = 0; i < paths.size(); i++) {
      LinkedPath path = paths.get(i);
      if (!isOutstanding(path.producer)) {
        path.fromConsumer.clear();
        continue;
      }
      path.onHead(report.spans().get(i).acknowledged());
      byte[] key = path.producersOffer.linked().key();
      List<DirectPath.Copy> copies =
          outstanding(
              path,
              path.fromConsumer,
              report.spans().get(i),
              key.length == 0 ? null : RecordSeal.signature(key));
      long seenEnd = endOfRuns(report, i, path);
      for (DirectPath.Copy copy : copies) {
        path.onHead(path.markAfter(copy.mark(), copy.message()));
        if (path.indexOf(copy.mark()) < seenEnd || !isAwaiting(path.producer)) {
          place(copy, false);
        } else {
          path.held.add(copy);
        }
      }
    }
  }

  /** The index after the last message that the consumer has taken from a path. */
  private static long endOfRuns(Request.ConsumerLeft report, int position, LinkedPath path) {
    return report.taken().stream()
        .filter(run -> run.path() == position)
        .mapToLong(run -> path.indexOf(run.mark()))
        .max()
        .orElse(0);
  }

  private List<DirectPath.Copy> outstanding(
      LinkedPath path, Upload upload, PathSpan span, @Nullable RecordSeal seal) {
    List<DirectPath.Copy> copies = new ArrayList<>();
    Upload.Visitor keep =
        (mark, message) -> {
          if (path.isOutstanding(mark)) {
            copies.add(new DirectPath.Copy(path, mark, 0, message));
          } else {
            heap.release(message);
          }
        };
    if (!upload.drain(span, path.offer.rules(), seal, heap, keep)) {
      destination.warnOfDamage();
    }
    return copies;
  }

  @Override
  void take(LinkedProducer from, List<PathSpan> spans) {
    List<List<DirectPath.Copy>> copies = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      LinkedPath path = from.paths.get(i);
      path.held.forEach(copy -> heap.release(copy.message()));
      path.held.clear();
      copies.add(outstanding(path, from.uploads.get(i), spans.get(i), null));
    }
    // The consumers have gone on, so one of them may have had a later message than another's.
    boolean mayBeOvertaken = hasSeveralConsumers && !isAwaiting(from.producer);
    SendOrder.merge(copies).forEach(copy -> place(copy, mayBeOvertaken));
  }

  @Override
  void giveUp(LinkedProducer silent) {
    SendOrder.merge(silent.paths.stream().map(path -> path.held).toList())
        .forEach(copy -> place(copy, false));
    silent.paths.forEach(path -> path.held.clear());
  }

  /** A producer that is away sends nothing new to the queue before it has handed over. */
  @Override
  void onAway(PathProducer away) {
    stopAwaiting(producer -> producer == away);
  }

  private void place(DirectPath.Copy copy, boolean mayBeOvertaken) {
    LinkedPath path = (LinkedPath) copy.path();
    if (!queue.isDeleted()) {
      path.onTaken(copy.mark());
      TakenMessage taken =
          queue.takeOver(copy.message(), path.offer.idOf(Mark.records(copy.mark())));
      ((QueuePathConsumer) path.consumer).keep(path, copy.mark(), taken, mayBeOvertaken);
    }
    heap.release(copy.message());
  }

  @Override
  void count(List<LinkedPath> paths) {
    paths.forEach(path -> queue.countBypassed(path.sent(), path.passed()));
  }
}
