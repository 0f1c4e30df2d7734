package io.weft.node.connection;

import io.weft.core.protocol.Partitioning;
import io.weft.core.protocol.Reply;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.admin.Statistics;
import io.weft.node.audit.AuditLog;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Router;
import io.weft.node.direct.DirectPaths;
import io.weft.node.locate.Locator;
import io.weft.node.partition.Partitions;
import io.weft.node.queue.MessageHeap;
import io.weft.node.store.Store;
import io.weft.node.transaction.BranchSearch;
import io.weft.node.transaction.Parts;
import io.weft.node.transaction.Transaction;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.transaction.XaBranches;
import io.weft.node.turn.Scheduler;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a node that all its connections share. For the node's thread.
 *
 * @param opened the node's answer to a connection that opens, with its limits
 * @param group null on a single node
 * @param recount brings the node's memory account up to date
 */
public record ConnectionContext(
    Reply.Opened opened,
    Scheduler scheduler,
    MessageHeap heap,
    Store store,
    Router router,
    Destinations destinations,
    TemporaryDestinations temporaries,
    Supplier<Transaction> newTransaction,
    XaBranches branches,
    TransactionCoordinator coordinator,
    Parts parts,
    BranchSearch search,
    Locator locator,
    RequestGuard guard,
    ClientIdGuard clientIdGuard,
    RemotePartGuard remotePartGuard,
    AuditLog audit,
    ProducerCredits producerCredits,
    DirectPaths paths,
    InboundMemory inboundMemory,
    @Nullable ReplicaGroup group,
    Partitions partitions,
    Statistics statistics,
    Runnable recount) {
  Partitioning partitioning() {
    return new Partitioning(partitions.self(), partitions.count(), partitions.identity());
  }

  /** Whether the node is a replica that does not lead, and so only serves statistics. */
  public boolean isFollower() {
    return group != null && !store.isDurable();
  }
}
