package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.PathOffer;
import io.weft.node.destination.QueueDestination;
import io.weft.node.queue.MessageQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The direct paths of a queue: one from each producer to each consumer. For the node's thread. */
final class DirectQueue extends DirectDestination {
  private final QueueDestination destination;
  private final MessageQueue queue;

  DirectQueue(DirectPaths directPaths, QueueDestination destination) {
    super(
        directPaths,
        destination,
        destination.address().isTemporary() || !directPaths.store.isDurable());
    this.destination = destination;
    queue = destination.queue();
  }

  @Override
  void setAttached(boolean isAttached) {
    queue.setBypass(isAttached ? this : null);
  }

  @Override
  @Nullable String whyNot(int producers) {
    return destination.isPlain() ? queue.whyNoBypass() : "it has a filter or forwards";
  }

  @Override
  boolean hasBacklog() {
    return queue.hasBacklog();
  }

  @Override
  List<PathConsumer> consumers() {
    return queue.consumers().stream().<PathConsumer>map(QueuePathConsumer::new).toList();
  }

  @Override
  boolean hasUndelivered() {
    return queue.hasReady();
  }

  @Override
  long reserveIds() {
    return queue.reserveIds(PathOffer.IDS);
  }

  /** Puts the messages into the queue in the order of sending, each reserved for its consumer. */
  @Override
  void takeOver(List<SharedPath> paths) {
    List<DirectPath.Copy> copies = new ArrayList<>();
    for (SharedPath path : paths) {
      SharedPath.Unacked unacked =
          path.copyUnacked(path.closeHead(), path.ring::acknowledged, directPaths.heap);
      if (!unacked.isWhole()) {
        warnOfDamage();
      }
      path.settle(unacked);
      copies.addAll(unacked.copies());
      queue.countBypassed(path.sent(), path.consumed());
    }
    copies.sort(Comparator.comparingLong(DirectPath.Copy::stamp));
    for (DirectPath.Copy copy : copies) {
      DirectPath path = copy.path();
      long id = path.offer.idOf(Mark.records(copy.mark()));
      ((QueuePathConsumer) path.consumer)
          .keep(path, copy.mark(), queue.takeOver(copy.message(), id), false);
      directPaths.heap.release(copy.message());
    }
  }

  @Override
  HandOver newHandOver(List<LinkedProducer> producers) {
    return new QueueHandOver(this, queue, producers);
  }

  @Override
  public NodeSnapshot.Flow addTo(NodeSnapshot.Flow own) {
    List<? extends DirectPath> paths = measure();
    return new NodeSnapshot.Flow(
        own.depth() + sum(paths, DirectPath::depth),
        own.bytes() + sum(paths, DirectPath::bytes),
        paths.stream().mapToLong(DirectPath::ageMillis).reduce(own.ageMillis(), Math::max),
        own.consumers(),
        own.in() + sum(paths, path -> path.consumed() + path.depth()),
        own.out() + sum(paths, DirectPath::consumed));
  }

  @Override
  long sent(List<? extends DirectPath> paths) {
    return sum(paths, DirectPath::sent);
  }
}
