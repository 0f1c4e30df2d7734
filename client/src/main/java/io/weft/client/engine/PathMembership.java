package io.weft.client.engine;

import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Joins and leaves one consumer's direct paths, as the node offers and ends them. Its caller holds
 * the connection's lock.
 */
final class PathMembership {
  static final String DAMAGED = "a producer has damaged its ring";

  private final Inbox inbox;
  private final Engine engine;
  private @Nullable InboundPaths joined;

  /** The same once they are open, and null until then. */
  private @Nullable InboundPaths open;

  private boolean isEager;

  /** For a subscriber, the position of the log at which the paths take over. */
  private long position;

  PathMembership(Inbox inbox, Engine engine) {
    this.inbox = inbox;
    this.engine = engine;
  }

  @Nullable InboundPaths open() {
    return open;
  }

  long position() {
    return position;
  }

  boolean isJoined() {
    return joined != null;
  }

  /** Whether the delivery with this number came by paths that are still open. */
  boolean brought(long number) {
    return open != null && open.brought(number);
  }

  void onNotification(Reply.PathNotification notification, ClientLink link) {
    try {
      if (notification instanceof Reply.PathsForConsumer offer) {
        join(offer, link);
      } else if (notification instanceof Reply.ConsumerPathsOpen start
          && joined != null
          && open == null) {
        joined.open(start.number());
        open = joined;
        position = start.position();
        open.giveCredit(inbox.firstPathCredit());
        engine.inboxes.onPathsOpen(this);
        engine.markUnfinished();
        inbox.notifyWatcher();
      } else {
        leave(true, "");
      }
    } catch (IOException e) {
      String reason = "a consumer could not join: " + Printable.reason(e);
      if (joined == null) {
        decline(reason);
      }
      leave(true, reason);
    }
  }

  private void join(Reply.PathsForConsumer offer, ClientLink link) throws IOException {
    if (joined != null) {
      throw new MalformedException("a second offer of direct paths");
    } else if (inbox.closed) {
      return;
    }
    isEager = offer.eager();
    String refusal = whyUnfit();
    if (refusal == null) {
      joined = new InboundPaths(offer, link);
      engine.tell(new Request.ConsumerJoined(inbox.id));
    } else {
      decline(refusal);
    }
  }

  private @Nullable String whyUnfit() {
    return isEager ? null : inbox.whyUnfitForPaths();
  }

  private void decline(String reason) {
    engine.tell(new Request.ConsumerLeft(inbox.id, 0, List.of(), true, reason));
  }

  /**
   * Leaves the paths, if there are any. Their unacknowledged messages become the node's deliveries,
   * so that any request can settle them.
   *
   * @param keepsRest see {@link Request.ConsumerLeft}
   * @param reason empty if the node or a producer ended the paths, and so knows why
   */
  void leave(boolean keepsRest, String reason) {
    InboundPaths left = joined;
    if (left != null) {
      joined = null;
      open = null;
      engine.inboxes.onPathsLeft(this);
      engine.tell(left.leave(inbox.id, keepsRest, reason));
      inbox.notifyWatcher();
    }
  }

  void tick() {
    String reason = joined == null ? null : whyUnfit();
    if (reason != null) {
      leave(true, reason);
    }
  }

  /** Tells whether anything has happened on the open paths. */
  boolean poll() {
    InboundPaths paths = Objects.requireNonNull(open);
    // Clearing a doorbell takes a system call, which can wait until the message has been handed
    // over.
    boolean hasNew = paths.poll();
    if (!hasNew && paths.isAnyProducerGone()) {
      leave(true, "");
      return true;
    }
    hasNew = hasNew || paths.poll();
    if (hasNew) {
      inbox.notifyWatcher();
    }
    return hasNew;
  }

  void arm(boolean isArmed) {
    InboundPaths paths = Objects.requireNonNull(open);
    if (isArmed) {
      paths.arm();
    } else {
      paths.disarm();
    }
  }
}
