package io.weft.node.broker;

import io.weft.core.protocol.Reply;
import io.weft.node.audit.AuditLog;
import io.weft.node.connection.ClientIdGuard;
import io.weft.node.connection.RemotePartGuard;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.RefusedException;
import io.weft.node.locate.Locator;
import io.weft.node.partition.PartitionCall;
import io.weft.node.store.Store;
import io.weft.node.transaction.BranchSearch;
import io.weft.node.transaction.Parts;
import io.weft.node.transaction.Transaction;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.transit.Shipments;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Puts together all that reaches across partitions, and takes the others' calls about it. */
final class PartitionServices {
  final Parts parts;
  final BranchSearch search;
  final Locator locator;
  final ClientIdGuard clientIdGuard;
  final RemotePartGuard remotePartGuard;
  private final Destinations destinations;
  private final TransactionCoordinator coordinator;
  private final Store store;
  private final Shipments shipments;

  /** Call it once the journal has been replayed. */
  PartitionServices(
      Broker broker, Supplier<Transaction> newTransaction, AuditLog audit, long incarnation) {
    destinations = broker.destinations;
    store = broker.store;
    coordinator = broker.coordinator;
    parts = new Parts(broker.branches, store, broker.partitions, newTransaction, incarnation);
    search = new BranchSearch(broker.branches, broker.partitions, store);
    locator = new Locator(destinations, broker.partitions, store, audit, broker.connections::holds);
    clientIdGuard = new ClientIdGuard(destinations, broker.partitions);
    remotePartGuard = new RemotePartGuard(destinations, broker.guard, broker.partitions);
    shipments =
        new Shipments(
            new Shipments.Context(
                broker.scheduler,
                broker.heap,
                store,
                broker.router,
                destinations,
                locator,
                parts,
                coordinator,
                broker.partitions,
                incarnation));
  }

  void handle(PartitionCall call, Consumer<Reply> answer) {
    destinations.homes().notePartitions();
    try {
      if (call instanceof PartitionCall.Placing placing) {
        locator.handle(placing, answer);
      } else if (call instanceof PartitionCall.Shipping shipping) {
        shipments.handle(shipping, answer);
      } else if (call instanceof PartitionCall.Searching searching) {
        search.handle(searching, answer);
      } else {
        Reply reply = decide(call);
        store.whenSynced(() -> answer.accept(reply));
      }
    } catch (RefusedException refusal) {
      store.whenStillLeading(() -> answer.accept(refusal.toReply()));
    }
  }

  private Reply decide(PartitionCall call) throws RefusedException {
    if (call instanceof PartitionCall.CheckClientId check) {
      return clientIdGuard.answer(check);
    } else if (call instanceof PartitionCall.CheckParts check) {
      return remotePartGuard.answer(check);
    } else if (call instanceof PartitionCall.Outcomes outcomes) {
      return coordinator.outcomes(outcomes.parts());
    } else if (call instanceof PartitionCall.PrepareParts prepare) {
      parts.prepare(prepare);
    } else if (call instanceof PartitionCall.Settle settle) {
      parts.settle(settle);
    }
    return Reply.DONE;
  }

  /** Call it about once a second. */
  void tick() {
    destinations.homes().notePartitions();
    if (destinations.homes().placements().isPartitioned()) {
      destinations.homes().tick();
      locator.tick();
      coordinator.tick();
      parts.tick();
      shipments.tick();
    }
  }
}
