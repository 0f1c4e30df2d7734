package io.weft.node.topic;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.Reply;
import io.weft.core.ring.Ring;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.node.turn.DeliverySink;
import io.weft.node.turn.Host;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Manages one subscriber's direct access to its topic's ring. Pinned memory is scarce, so a ring
 * that is idle is taken back, and one that is busy is offered again. For the node's thread.
 */
final class RingLease {
  private static final int LONGEST_PAUSE = 64;

  private final int consumer;
  private final TopicLog log;
  private final NodeLink link;
  private final DeliverySink sink;
  private final Host host;
  private @Nullable RingShare share;
  private @Nullable Announcer announcer;
  private boolean isHeard;
  private State state = State.NONE;

  /** Sweeps until the next offer, which grow while offers fail. */
  private int pause;

  private int failures;

  private enum State {
    NONE,
    PREPARING,
    SHARED,
    WITHDRAWING,
    /** The link has declined for good, or the subscription has ended. */
    NEVER
  }

  RingLease(int consumer, TopicLog log, NodeLink link, DeliverySink sink) {
    this.consumer = consumer;
    this.log = log;
    this.link = link;
    this.sink = sink;
    host = log.logs.scheduler.host();
  }

  /** Shares the ring, and hands over its descriptor, or an empty one if it cannot. */
  void prepare(Consumer<byte[]> then) {
    // A link that cannot share may yet move to a transport that can.
    if (!link.canShare() || state == State.NEVER) {
      then.accept(new byte[0]);
      return;
    }
    state = State.PREPARING;
    log.ring.share(
        ring -> {
          if (ring != null && state == State.PREPARING) {
            share(ring, then);
          } else {
            onFailure(then);
          }
        });
  }

  private void share(Ring ring, Consumer<byte[]> then) {
    host.offload(
        Host.Line.RINGS,
        () -> Optional.ofNullable(link.share(ring)),
        shared -> {
          if (state == State.PREPARING && shared.isPresent()) {
            state = State.SHARED;
            set(shared.get());
            then.accept(shared.get().descriptor());
          } else {
            state = State.NEVER;
            shared.ifPresent(late -> host.dispose(Host.Line.RINGS, late::close));
            then.accept(new byte[0]);
          }
        },
        failure -> {
          LogOnce.inform(
              System.getLogger("io.weft.node"),
              "Pushing a topic over the link: " + Printable.reason(failure));
          onFailure(then);
        });
  }

  private void onFailure(Consumer<byte[]> then) {
    if (state == State.PREPARING) {
      backOff();
    }
    then.accept(new byte[0]);
  }

  private void backOff() {
    state = State.NONE;
    pause = Math.min(LONGEST_PAUSE, 2 << Math.min(failures++, 8));
  }

  private void set(@Nullable RingShare next) {
    RingShare previous = share;
    if (previous != null) {
      host.dispose(Host.Line.RINGS, previous::close);
    }
    share = next;
    announcer = next == null ? null : next.announcer();
    // A client of an earlier release never says that it hears, only that it does not.
    isHeard = announcer != null && !(announcer.isLossy() && sink.takesNoticeRecords());
    log.regroup();
  }

  boolean isShared() {
    return share != null;
  }

  /** How the subscriber is told of a new head, if it hears; null if there is only the link. */
  @Nullable Announcer announcer() {
    return announcer;
  }

  /** Whether the subscriber reads the ring, and is not known to hear its announcer. */
  boolean needsNoticesOverLink() {
    return share != null && !isHeard;
  }

  void setHeard(boolean value) {
    isHeard = value && announcer != null;
  }

  /** Called about once a second. */
  void sweep(boolean busy, boolean idle) {
    if (state == State.SHARED && idle && share != null && share.isPinned()) {
      state = State.WITHDRAWING;
      sink.tell(new Reply.RingWithdrawn(consumer));
    } else if (state == State.NONE && --pause <= 0 && busy) {
      pause = 0;
      prepare(this::offer);
    }
  }

  private void offer(byte[] descriptor) {
    if (descriptor.length > 0) {
      sink.tell(new Reply.RingOffered(consumer, descriptor));
    }
  }

  /**
   * Ends the share, now that the client has stopped reading the ring and its access can be revoked.
   */
  void onClosed() {
    if (state == State.WITHDRAWING) {
      ProcessMetric.RINGS_GIVEN_BACK.add(1);
      state = State.NONE;
      failures = 0;
      pause = 0;
    } else if (state == State.SHARED) {
      backOff();
    } else {
      return;
    }
    set(null);
  }

  void close() {
    state = State.NEVER;
    if (share != null) {
      set(null);
    }
  }
}
