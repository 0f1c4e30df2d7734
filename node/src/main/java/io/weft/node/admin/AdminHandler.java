package io.weft.node.admin;

import io.weft.core.access.Right;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.MessageMover;
import io.weft.node.destination.NamedQueues;
import io.weft.node.destination.NamedSubscriptions;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Router;
import io.weft.node.queue.MessageHeap;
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
public final class AdminHandler {
  private final Destinations destinations;
  private final Router router;
  private final MessageHeap heap;
  private final Store store;
  private final Guard guard;

  private @Nullable Job job;
  private boolean answering;

  private record Job(
      Request.Managing request, NamedQueue source, QueueScan scan, @Nullable MessageMover mover) {}

  /** The node's limits, as far as an operator's request can pass them. */
  public interface Guard {
    /** Refuses if the node cannot have so many more destinations. */
    void checkRoom(int more) throws RefusedException;

    /** Refuses a selector that is too long. */
    void checkSelector(String selector) throws RefusedException;
  }

  public AdminHandler(
      Destinations destinations, Router router, MessageHeap heap, Store store, Guard guard) {
    this.destinations = destinations;
    this.router = router;
    this.heap = heap;
    this.store = store;
    this.guard = guard;
  }

  public void handle(Request.Managing request, ClientIdentity operator, Consumer<Reply> answer)
      throws RefusedException {
    NamedQueues queues = new NamedQueues(destinations, operator, () -> guard.checkRoom(1));
    if (answering) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "The last call has not been answered yet");
    }
    if (request instanceof Request.Find find) {
      queues.checkReadable(find.queue());
      answer.accept(Reply.DONE);
      return;
    }
    if (request instanceof Request.FindTarget find) {
      queues.checkTarget(find.queue());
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
    QueueScan scan = current.scan();
    scan.whenReady(() -> scan.slice(current.mover(), () -> endSlice(current, queues, answer)));
  }

  /** The request that {@link Request.Proceed} would go on with, if there is one. */
  public Request.@Nullable Managing unfinished() {
    return job == null ? null : job.request();
  }

  /** Adds or removes a replica. {@code group} is null on a single node, which refuses. */
  public static Reply changeMembership(
      @Nullable ReplicaGroup group, Request.ChangeMembership change, ClientIdentity operator)
      throws RefusedException {
    return new Reply.MembershipChange(managed(group, operator).changeMembership(change));
  }

  /** Like {@link #changeMembership}, for the lead. */
  public static Reply moveLead(
      @Nullable ReplicaGroup group, Request.MoveLead move, ClientIdentity operator)
      throws RefusedException {
    return new Reply.MembershipChange(managed(group, operator).moveLead(move.name()));
  }

  /** Like {@link #changeMembership}, for the layout of the partitions. */
  public static Reply arrange(
      @Nullable ReplicaGroup group, Request.Arranging request, ClientIdentity operator)
      throws RefusedException {
    return managed(group, operator).arrange(request);
  }

  private static ReplicaGroup managed(@Nullable ReplicaGroup group, ClientIdentity operator)
      throws RefusedException {
    if (!operator.account().hasEverywhere(Right.MANAGE)) {
      throw operator.forbid("needs the right manage over # to change the replicas");
    }
    if (group == null) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "This is a single node, and has no replicas");
    }
    return group;
  }

  private Job begin(Request.Managing request, NamedQueues queues) throws RefusedException {
    if (request instanceof Request.Purge purge) {
      QueueScan scan =
          scan(queues.find(purge.source(), Right.MANAGE), purge.selector(), purge.most());
      return new Job(purge, purge.source(), scan, null);
    }
    if (request instanceof Request.Move move) {
      QueueScan scan = scan(queues.find(move.source(), Right.MANAGE), move.selector(), move.most());
      return new Job(move, move.source(), scan, queues.mover(move, router, heap));
    }
    NamedQueue source = ((Request.Delete) request).source();
    return new Job(request, source, scan(queues.findToDelete(source), "", Long.MAX_VALUE), null);
  }

  private QueueScan scan(MessageQueue queue, String selector, long most) throws RefusedException {
    guard.checkSelector(selector);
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
