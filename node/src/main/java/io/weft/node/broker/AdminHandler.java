package io.weft.node.broker;

import io.weft.core.access.Right;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.MessageMover;
import io.weft.node.destination.NamedQueues;
import io.weft.node.destination.NamedSubscriptions;
import io.weft.node.destination.RefusedException;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.QueueScan;
import io.weft.node.store.Store;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Handles one connection's administrative requests. Each call of a purge, move or deletion
 * processes one slice of the queue, and is answered when that slice is synced. So the work goes at
 * the disk's pace, and stops when the client stops calling.
 */
final class AdminHandler {
  private final Broker broker;
  private final Store store;
  private @Nullable Job job;
  private boolean answering;

  private record Job(
      Request.Managing request, NamedQueue source, QueueScan scan, @Nullable MessageMover mover) {}

  AdminHandler(Broker broker) {
    this.broker = broker;
    store = broker.store;
  }

  void handle(Request.Managing request, ClientIdentity operator, Consumer<Reply> answer)
      throws RefusedException {
    NamedQueues queues =
        new NamedQueues(broker.destinations, operator, () -> broker.guard.checkRoom(1));
    if (answering) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "The last call has not been answered yet");
    }
    if (request instanceof Request.Find find) {
      queues.find(new NamedQueue(find.queue(), false, ""), Right.CONSUME);
      answer.accept(Reply.DONE);
      return;
    }
    if (!(request instanceof Request.Proceed)) {
      job = null;
      job = begin(request, queues);
    }
    Job current = job;
    if (current == null) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, "There is nothing to proceed with");
    }
    if (current.request() instanceof Request.Delete && current.scan().isQueueInUse()) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "The "
              + current.source()
              + " has a consumer, a browser or an unfinished transaction. End those first");
    }
    answering = true;
    current.scan().slice(current.mover(), () -> endSlice(current, queues, answer));
  }

  Reply regroup(Request.Regroup change, ClientIdentity operator) throws RefusedException {
    if (!operator.account().hasEverywhere(Right.MANAGE)) {
      throw operator.forbid("needs the right manage over # to change the replicas");
    }
    if (broker.group == null) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "This is a single node, and has no replicas");
    }
    return new Reply.Regrouping(broker.group.regroup(change));
  }

  private Job begin(Request.Managing request, NamedQueues queues) throws RefusedException {
    if (request instanceof Request.Purge purge) {
      QueueScan scan =
          scan(queues.find(purge.source(), Right.MANAGE), purge.selector(), purge.most());
      return new Job(purge, purge.source(), scan, null);
    }
    if (request instanceof Request.Move move) {
      QueueScan scan = scan(queues.find(move.source(), Right.MANAGE), move.selector(), move.most());
      return new Job(move, move.source(), scan, queues.mover(move));
    }
    NamedQueue source = ((Request.Delete) request).source();
    return new Job(
        request, source, scan(queues.find(source, Right.MANAGE), "", Long.MAX_VALUE), null);
  }

  private QueueScan scan(MessageQueue queue, String selector, long most) throws RefusedException {
    broker.guard.checkSelector(selector);
    return new QueueScan(queue, NamedSubscriptions.compile(selector), most);
  }

  private void endSlice(Job ended, NamedQueues queues, Consumer<Reply> answer) {
    Reply reply = outcome(ended, queues);
    store.whenSynced(
        () -> {
          answering = false;
          answer.accept(reply);
        });
  }

  /**
   * The reply to a slice. A slice is refused only if it has changed nothing, so that the client's
   * counts stay exact.
   */
  private Reply outcome(Job ended, NamedQueues queues) {
    QueueScan scan = ended.scan();
    MessageMover mover = ended.mover();
    RefusedException obstacle = mover == null ? null : mover.endSlice();
    if (obstacle != null && !scan.hasAdvanced()) {
      return obstacle.toReply();
    }
    boolean deleted = false;
    if (scan.isOver()) {
      job = null;
      try {
        deleted = ended.request() instanceof Request.Delete && queues.delete(ended.source());
      } catch (RefusedException refusal) {
        return refusal.toReply();
      }
    }
    return new Reply.Progress(scan.taken(), scan.held(), scan.declined(), scan.isOver(), deleted);
  }
}
