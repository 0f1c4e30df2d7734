package io.weft.client.engine;

import io.weft.core.codec.MalformedException;
import io.weft.core.path.Mark;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PathEnd;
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

  /** Set while its paths are linked ones, from when it starts to connect them. */
  private @Nullable LinkedReceives linked;

  /**
   * A linked path that a subscriber has left, and on which more has arrived than it has read. The
   * publisher may be dead, and then nobody else has those messages.
   */
  private @Nullable InboundPaths unread;

  private List<PathOffer> offers = List.of();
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

  /** The paths that a subscriber reads once it has reached their {@link #position}, or null. */
  @Nullable InboundPaths readable() {
    return open == null ? unread : open;
  }

  long position() {
    return position;
  }

  /**
   * Call it when the topic has a new log, whose positions start again. Messages still unread on the
   * ended path then come before all of that log's.
   */
  void onNewLog() {
    position = unread == null ? position : 0;
  }

  boolean isLinked() {
    return linked != null;
  }

  boolean isJoined() {
    return joined != null || (linked != null && unread == null);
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
        if (linked != null) {
          inbox.onLinkedPathsOpen(offers.get(0), start);
        }
        open.giveCredit(inbox.firstPathCredit());
        engine.inboxes.onPathsOpen(this);
        if (linked != null) {
          // The thread that watches the connection may be asleep already.
          open.setArmed(true);
        }
        engine.markUnfinished();
        inbox.notifyWatcher();
      } else {
        leave(true, "");
      }
    } catch (IOException e) {
      onJoinFailed(e);
    }
  }

  private void onJoinFailed(IOException cause) {
    String reason = "a consumer could not join: " + Printable.reason(cause);
    if (isJoined()) {
      leave(true, reason);
    } else {
      decline(reason);
    }
  }

  private void join(Reply.PathsForConsumer offer, ClientLink link) throws IOException {
    if (isJoined() || offer.paths().isEmpty()) {
      throw new MalformedException("a second or empty offer of direct paths");
    } else if (inbox.closed) {
      return;
    }
    isEager = offer.eager();
    offers = offer.paths();
    String refusal = unread == null ? whyUnfit() : "a subscriber has yet to read its last path";
    if (refusal != null) {
      decline(refusal);
    } else if (offers.get(0).isLinked() && !inbox.attached) {
      decline("a consumer is still being opened");
    } else if (offers.get(0).isLinked()) {
      linked = new LinkedReceives(engine, inbox.id);
      linked.connect(offers, link, this::onJoined, this::onJoinFailed);
    } else {
      onJoined(PathEnds.join(link, offers, PathEnd.Role.CONSUMER));
    }
  }

  private void onJoined(List<PathEnd> ends) {
    joined = new InboundPaths(offers, ends);
    engine.tell(new Request.ConsumerJoined(inbox.id));
  }

  private @Nullable String whyUnfit() {
    if (linked != null && engine.memory.receiving.isContended()) {
      return "a consumer is short of memory";
    }
    return isEager ? null : inbox.whyUnfitForPaths();
  }

  private void decline(String reason) {
    engine.tell(new Request.ConsumerLeft(inbox.id, 0, List.of(), true, reason, List.of()));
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
      boolean wasOpen = open != null;
      joined = null;
      open = null;
      engine.inboxes.onPathsLeft(this);
      left.close();
      List<PathSpan> spans = linked == null ? List.of() : linked.spans();
      if (linked != null && wasOpen && inbox instanceof QueueInbox) {
        linked.upload();
      } else if (linked != null && wasOpen) {
        unread = left;
      }
      engine.tell(left.report(inbox.id, keepsRest, reason, spans));
      inbox.notifyWatcher();
    } else if (isJoined()) {
      decline(reason);
    }
    if (unread == null || !keepsRest || !unread.hasNext()) {
      dropUnread();
    }
  }

  /** Frees the rings of linked paths that have been left. */
  void dropUnread() {
    if (linked != null) {
      linked.release();
    }
    linked = null;
    unread = null;
  }

  /** How many messages of the linked path that a subscriber has left have reached it. */
  long countReceived(long near) {
    return linked == null || linked.spans().isEmpty()
        ? near
        : Mark.count(linked.spans().get(0).head(), near);
  }

  /** A subscriber's receipts only free room, so they can wait until that is needed. */
  void flushReceipts() {
    if (linked != null && inbox instanceof QueueInbox) {
      linked.flush();
    }
  }

  void tick() {
    if (linked != null && open != null) {
      linked.tick();
    }
    String reason = joined == null && linked == null ? null : whyUnfit();
    if (reason != null) {
      leave(inbox instanceof QueueInbox, reason);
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
    Objects.requireNonNull(open).setArmed(isArmed);
  }
}
