package io.weft.node.connection;

import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.access.Caller;
import io.weft.node.admin.AdminHandler;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import io.weft.node.audit.Initiator;
import io.weft.node.audit.Outcome;
import io.weft.node.audit.Trail;
import io.weft.node.destination.ClientIdentity;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one connection's calls to their answers, and records the {@link AuditedCalls} and every
 * refusal of a right. An operation that is not over at once gets a line as it starts, so that a
 * crash cannot hide it, and one as it ends, however many calls it takes. For the node's thread.
 */
final class CallAuditor {
  private final ConnectionContext node;
  private final AdminHandler admin;
  private final AuditLog log;
  private final Caller caller;
  private final Initiator initiator;

  /**
   * The latest operation of each {@linkplain #kindOf kind} that has started, which a later call may
   * go on with.
   */
  private final Map<Class<?>, Operation> latest = new HashMap<>();

  /** The operation of the call that is being handled. */
  private @Nullable Operation current;

  CallAuditor(ConnectionContext node, AdminHandler admin, Caller caller) {
    this.node = node;
    this.admin = admin;
    this.caller = caller;
    log = node.audit();
    initiator = Initiator.client(caller.account().name(), caller.address());
  }

  /** Returns what must take a call's answer. Call {@link #afterCall} once it has been handled. */
  Consumer<Reply> beforeCall(
      Request request, @Nullable ClientIdentity client, Consumer<Reply> answer) {
    if (!log.isOn()) {
      return answer;
    }
    Operation operation = client == null ? null : operationOf(request, client);
    current = operation;
    if (operation != null) {
      operation.unanswered++;
    }
    return reply -> {
      if (operation != null) {
        operation.onReply(reply);
      } else if (reply instanceof Reply.Failed failed) {
        onFailed(request, failed);
      }
      answer.accept(reply);
    };
  }

  private @Nullable Operation operationOf(Request call, ClientIdentity client) {
    if (call instanceof Request.ReadBackup read && read.offset() > 0) {
      return latest.get(kindOf(call));
    }
    boolean proceeds = call instanceof Request.Proceed;
    // A client may proceed even with a scan whose first call has failed.
    Request request = proceeds ? admin.unfinished() : call;
    if (request == null) {
      return null;
    }
    Operation last = latest.get(kindOf(request));
    if (last != null
        && !last.hasEnded
        && last.request.equals(request)
        && (proceeds || (last.unanswered == 0 && !last.hasProgress))) {
      return last;
    }
    AuditEvent event = AuditedCalls.eventOf(request, client, node);
    return event == null ? null : new Operation(request, event);
  }

  /** A connection has only one purge, move or deletion at a time. */
  private static Class<?> kindOf(Request request) {
    return request instanceof Request.Managing ? Request.Managing.class : request.getClass();
  }

  private void onFailed(Request request, Reply.Failed failed) {
    if (failed.code() == ErrorCode.FORBIDDEN) {
      log.recordRefusal(initiator, AuditEvent.of("access"), failed.reason());
    } else if (request instanceof Request.Open) {
      log.recordRefusal(initiator, AuditEvent.of("connect"), failed.reason());
    }
  }

  void afterCall() {
    Operation operation = current;
    current = null;
    if (operation == null || operation.hasEnded || operation.hasStarted) {
      return;
    }
    leave(latest.put(kindOf(operation.request), operation));
    operation.hasStarted = true;
    log.record(operation.trail, initiator, operation.event, Outcome.STARTED);
  }

  /** Ends an operation that no further call can go on with. A pending answer will end it later. */
  private static void leave(@Nullable Operation operation) {
    if (operation != null && operation.unanswered == 0) {
      operation.end(operation.obstacle.isEmpty() ? Outcome.UNFINISHED : Outcome.FAILED);
    }
  }

  private static Trail trailOf(UserAccount user) {
    if (user.hasEverywhere(Right.MANAGE)) {
      return Trail.CHANGES;
    }
    return user.hasAnywhere(Right.MANAGE) ? Trail.SCOPED_CHANGES : Trail.CLIENTS;
  }

  void close() {
    latest.values().forEach(CallAuditor::leave);
    latest.clear();
  }

  /** One audited operation, from its first call to its last answer. */
  private final class Operation {
    final Trail trail = trailOf(caller.account());
    final Request request;
    AuditEvent event;
    int unanswered;
    long copied;
    boolean hasStarted;
    boolean hasProgress;
    boolean hasEnded;

    /** Why its last call failed, or empty. */
    private String obstacle = "";

    Operation(Request request, AuditEvent event) {
      this.request = request;
      this.event = event;
    }

    void onReply(Reply reply) {
      unanswered--;
      obstacle = "";
      if (reply instanceof Reply.Failed failed) {
        onFailed(failed);
      } else if (reply instanceof Reply.XaFailed failed) {
        obstacle = failed.reason();
        end(Outcome.FAILED);
      } else if (isOver(reply)) {
        end(Outcome.DONE);
      }
      if (hasStarted && !equals(latest.get(kindOf(request)))) {
        leave(this);
      }
    }

    private boolean isOver(Reply reply) {
      if (reply instanceof Reply.Progress progress) {
        hasProgress = true;
        event = event.with("messages", progress.taken());
        if (progress.isOver() && request instanceof Request.Delete) {
          event = event.with("deleted", progress.isDeleted());
        }
        return progress.isOver();
      }
      if (reply instanceof Reply.BackupPart part) {
        hasProgress = true;
        copied += part.bytes().length;
        event = event.with("bytes", copied);
        return copied == part.total();
      }
      return !(reply instanceof Reply.MembershipChange change) || change.isOver();
    }

    private void onFailed(Reply.Failed failed) {
      obstacle = failed.reason();
      // The node keeps a scan whose slice has failed, and its client may still proceed with it.
      if (!hasProgress && !(hasStarted && request instanceof Request.Managing)) {
        end(failed.code() == ErrorCode.FORBIDDEN ? Outcome.REFUSED : Outcome.FAILED);
      }
    }

    void end(Outcome outcome) {
      if (!hasEnded) {
        hasEnded = true;
        boolean hasEffect = hasStarted || outcome == Outcome.DONE;
        log.record(
            hasEffect ? trail : Trail.REFUSALS, initiator, event.with("reason", obstacle), outcome);
      }
    }
  }
}
