package io.weft.node.direct;

import io.weft.core.protocol.PathRules;
import io.weft.core.settings.Printable;
import io.weft.core.transport.PathSource;
import java.util.ArrayList;
import java.util.List;

/**
 * A grant of paths in memory that the node shares with clients on its host. For the node's thread.
 */
final class SharedGrant extends PathGrant {
  private final List<SharedPath> paths = new ArrayList<>();

  SharedGrant(
      DirectDestination destination,
      List<PathProducer> producers,
      List<PathConsumer> consumers,
      PathSize size) {
    super(destination, producers, consumers, size);
  }

  @Override
  void prepare() {
    List<PathSource> sources = new ArrayList<>();
    for (PathProducer producer : producers) {
      consumers.forEach(consumer -> sources.add(peerOf(producer).sourceWith(peerOf(consumer))));
    }
    directPaths.budget.allocate(
        sources,
        size.capacity(),
        this::onAllocated,
        failure -> fence("the node " + Printable.reason(failure)));
  }

  private void onAllocated(List<PathSource.Memory> memories) {
    if (hasEnded()) {
      memories.forEach(memory -> directPaths.budget.free(memory, size.capacity()));
      return;
    }
    for (PathProducer producer : producers) {
      PathRules rules = rulesOf(producer, destination.keepsNothing);
      for (PathConsumer consumer : consumers) {
        paths.add(
            new SharedPath(
                producer,
                consumer,
                memories.get(paths.size()),
                destination.reserveIds(),
                rules,
                directPaths.scheduler));
      }
    }
    offer(paths);
  }

  @Override
  void onOpened() {
    paths.forEach(path -> directPaths.budget.stopJoins(path.memory));
  }

  @Override
  void takeOver() {
    destination.takeOver(paths);
  }

  @Override
  void release(PathConsumer consumer) {
    paths.stream()
        .filter(path -> path.consumer == consumer)
        .forEach(path -> directPaths.budget.free(path.memory, size.capacity()));
  }
}
