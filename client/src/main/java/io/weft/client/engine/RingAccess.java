package io.weft.client.engine;

import io.weft.client.ConnectionCounters;
import io.weft.core.codec.Capabilities;
import io.weft.core.feed.Feed;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.Request;
import io.weft.core.settings.LogOnce;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.RingView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One feed's use of its topic's ring, which the node offers and may withdraw. Each offer ends with
 * one {@link Request.RingClosed}, or with the subscription.
 */
public final class RingAccess {
  /**
   * Multicast counts as broken after this many ticks in which the link reports a new head and no
   * notice arrives.
   */
  private static final int DEAF_TICKS = 3;

  private final Engine engine;
  private final int consumer;
  private final Feed feed;
  private @Nullable Offer offer;
  private @Nullable RingView view;
  private long heard;
  private long lost;
  private long head;
  private int deafTicks;

  /**
   * Whether the node has been told that multicast arrives, and so sends few notices over the link.
   */
  private boolean isTrusted;

  /** The node's offer of a ring: the descriptor, and the link that can open a view from it. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Offer(ClientLink link, byte[] descriptor) {}

  RingAccess(Engine engine, int consumer, Feed feed) {
    this.engine = engine;
    this.consumer = consumer;
    this.feed = feed;
  }

  void onOffer(byte[] descriptor) {
    offer = new Offer(Objects.requireNonNull(engine.link()), descriptor);
  }

  /** The offer that stands and has not been taken up, if any. */
  public @Nullable Offer offer() {
    return view == null ? offer : null;
  }

  /** Has the feed read the ring if that offer still stands, and else closes the view. */
  @SuppressWarnings("ReferenceEquality")
  public void use(Offer taken, RingView opened) {
    if (taken != offer()) {
      opened.close();
      return;
    }
    view = opened;
    heard = 0;
    lost = 0;
    deafTicks = 0;
    isTrusted = false;
    feed.use(opened);
    if (!opened.hearsNotices()) {
      wantNotices();
    }
  }

  /** Tells the node that no view could be opened, so that it need not keep the ring pinned. */
  @SuppressWarnings("ReferenceEquality")
  public void decline(Offer taken) {
    if (taken == offer()) {
      giveBack();
    }
  }

  void giveBack() {
    if (offer != null) {
      end();
      engine.tell(new Request.RingClosed(consumer));
    }
  }

  void end() {
    offer = null;
    view = null;
    feed.dropView();
  }

  void tick() {
    RingView open = view;
    if (open == null || open.noticesHeard() < 0) {
      return;
    }
    engine.counts.add(
        ConnectionCounters.Count.LOST_NOTICES, Math.max(0, open.noticesLost() - lost));
    lost = Math.max(lost, open.noticesLost());
    trustIfHeard();
    if (isTrusted && !open.hearsNotices()) {
      ProcessMetric.MULTICAST_FALLBACKS.add(1);
      wantNotices();
    }
    if (deafTicks < DEAF_TICKS) {
      boolean missed = open.noticesHeard() == heard;
      deafTicks = missed ? deafTicks + (feed.confirmedHead() > head ? 1 : 0) : 0;
      head = feed.confirmedHead();
      if (deafTicks == DEAF_TICKS) {
        ProcessMetric.MULTICAST_FALLBACKS.add(1);
        LogOnce.warn(
            "Multicast notices do not arrive, so they will come over the link. Check the switches' multicast or IGMP settings.");
        wantNotices();
      }
    }
    heard = open.noticesHeard();
  }

  /** Tells the node if multicast has begun to arrive since the last tick, or has come back. */
  void trustIfHeard() {
    if (!isTrusted
        && view != null
        && view.noticesHeard() > heard
        && view.hearsNotices()
        && engine.nodeHas(Capabilities.NOTICE_RECORDS)) {
      isTrusted = true;
      deafTicks = 0;
      engine.tell(new Request.HearsNotices(consumer));
    }
  }

  private void wantNotices() {
    isTrusted = false;
    deafTicks = DEAF_TICKS;
    engine.tell(new Request.WantNotices(consumer));
  }
}
