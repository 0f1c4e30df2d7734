package io.weft.node.connection;

import io.weft.core.message.Address;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Request;
import io.weft.node.audit.AuditEvent;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import org.jspecify.annotations.Nullable;

/** Says which calls the audit log records, and with which details. For the node's thread. */
final class AuditedCalls {
  private AuditedCalls() {}

  /** The event of a call that is yet to be checked and carried out, or null if it has none. */
  static @Nullable AuditEvent eventOf(
      Request request, ClientIdentity client, ConnectionContext node) {
    if (request instanceof Request.Purge purge) {
      return scan("purge", resolved(purge.source(), node), purge.selector(), purge.most());
    } else if (request instanceof Request.Move move) {
      return scan("move", resolved(move.source(), node), move.selector(), move.most())
          .with("to", resolved(move.target(), node));
    } else if (request instanceof Request.Delete delete) {
      return about("delete", resolved(delete.source(), node));
    } else if (request instanceof Request.Unsubscribe unsubscribe) {
      return about("delete", new NamedQueue(unsubscribe.name(), true, client.clientId()));
    } else if (request instanceof Request.Join join && node.guard().wouldReplace(join, client)) {
      return about("replace", new NamedQueue(join.name(), true, client.clientId()));
    } else if (request instanceof Request.ChangeMembership change) {
      return AuditEvent.of(change.address().isEmpty() ? "remove-replica" : "add-replica")
          .with("replica", change.name())
          .with("address", change.address());
    } else if (request instanceof Request.MoveLead move) {
      return AuditEvent.of("move-lead").with("replica", move.name());
    } else if (request instanceof Request.PinLead pin) {
      return AuditEvent.of("move-lead")
          .with("replica", pin.name())
          .with("partition", pin.partition());
    } else if (request instanceof Request.UnpinLeads) {
      return AuditEvent.of("balance-leads");
    } else if (request instanceof Request.AddPartitions add) {
      return AuditEvent.of("add-partitions").with("partitions", add.total());
    } else if (request instanceof Request.SetCopies set) {
      return AuditEvent.of("set-copies").with("copies", set.copies());
    } else if (request instanceof Request.ReadBackup) {
      return inPartition(AuditEvent.of("backup"), node);
    } else if (request instanceof Request.CutBackup cut) {
      return cut.step() == Request.CutBackup.Step.HOLD
          ? inPartition(AuditEvent.of("backup-hold"), node)
          : null;
    } else if (request instanceof Request.OfBranch call) {
      String name = settlementOf(call, node.branches().isAnotherUsers(call.xid(), client));
      return name == null ? null : AuditEvent.of(name).with("xid", call.xid());
    }
    return null;
  }

  private static AuditEvent inPartition(AuditEvent event, ConnectionContext node) {
    return node.partitions().count() > 1
        ? event.with("partition", node.partitions().self())
        : event;
  }

  /** A user's ordinary end of their own transaction is no event. */
  private static @Nullable String settlementOf(Request.OfBranch call, boolean isAnotherUsers) {
    if (call instanceof Request.XaDecide decide) {
      return decide.commit() ? "xa-commit" : "xa-rollback";
    } else if (call instanceof Request.XaForget) {
      return "xa-forget";
    } else if (call instanceof Request.XaCommit || call instanceof Request.XaCommitAlone) {
      return isAnotherUsers ? "xa-commit" : null;
    }
    return isAnotherUsers && call instanceof Request.XaRollback ? "xa-rollback" : null;
  }

  private static NamedQueue resolved(NamedQueue source, ConnectionContext node) {
    return source.isSubscription()
        ? source
        : new NamedQueue(resolved(source.name(), node), false, source.clientId());
  }

  /** A queue has several spellings, and a search of the log must find them all. */
  private static String resolved(String queue, ConnectionContext node) {
    try {
      return queue.isEmpty()
          ? queue
          : node.destinations()
              .names()
              .read(new Address(Address.Kind.QUEUE, queue))
              .address()
              .name();
    } catch (RefusedException e) {
      return queue;
    }
  }

  private static AuditEvent scan(String name, NamedQueue source, String selector, long most) {
    AuditEvent event = about(name, source).with("selector", selector);
    return most == Long.MAX_VALUE ? event : event.with("limit", most);
  }

  private static AuditEvent about(String name, NamedQueue source) {
    return AuditEvent.of(name)
        .with(source.isSubscription() ? "subscription" : "queue", source.name())
        .with("clientId", source.clientId());
  }
}
