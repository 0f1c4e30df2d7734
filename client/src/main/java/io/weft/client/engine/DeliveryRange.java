package io.weft.client.engine;

import io.weft.core.protocol.DeliveryNumbers;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive deliveries from one inbox, which the application has received and must settle exactly
 * once.
 */
public final class DeliveryRange {
  final long first;
  long last;

  /** The node's reply to opening the link over which the deliveries came. */
  final Reply.Opened node;

  /**
   * The deliveries themselves for a plain subscriber, since the node does not keep them; otherwise
   * null.
   */
  final @Nullable List<Delivery> kept;

  private final Inbox inbox;
  private final int link;
  private long firstId;
  private long @Nullable [] moreIds;
  private int count;
  private boolean persistent;
  private boolean settled;

  DeliveryRange(Inbox inbox, long first, boolean keep) {
    this.inbox = inbox;
    this.first = first;
    link = inbox.linksLost;
    node = inbox.engine.parameters();
    kept = keep ? new ArrayList<>(1) : null;
  }

  void add(Delivery delivery) {
    last = delivery.number;
    persistent |= delivery.isPersistent();
    if (kept != null) {
      kept.add(delivery);
    } else if (count++ == 0) {
      firstId = delivery.id;
    } else {
      if (moreIds == null || moreIds.length < count) {
        moreIds = moreIds == null ? new long[8] : Arrays.copyOf(moreIds, 2 * count);
      }
      moreIds[count - 1] = delivery.id;
    }
  }

  int count() {
    return count;
  }

  /** The node's id for one of the messages. */
  long id(int index) {
    return index == 0 || moreIds == null ? firstId : moreIds[index];
  }

  /** The engine of the partition from which the deliveries came. */
  public Engine engine() {
    return inbox.engine;
  }

  /** Whether a transaction that has this range must settle it at the node. */
  public boolean needsNode() {
    return !settled && !isLocal();
  }

  public boolean isSettled() {
    return settled;
  }

  /**
   * Whether the link that delivered this range is lost, so that the node has taken the messages
   * back.
   */
  public boolean isStale() {
    return kept == null && link != inbox.linksLost;
  }

  /**
   * Whether the node keeps any of the messages on disk, so that their acknowledgement should not
   * wait.
   */
  public boolean isPersistent() {
    return persistent && kept == null;
  }

  /** Whether only this client tracks these deliveries, as is the case for a plain subscriber. */
  public boolean isLocal() {
    return kept != null;
  }

  public void acknowledge() {
    if (!settled) {
      inbox.acknowledge(this);
      forget();
    }
  }

  /** Has the messages redelivered, or dead-lettered. */
  public void fail() {
    redeliver(DeliveryOutcome.FAILED);
  }

  /** Has the messages delivered again, without counting this delivery. */
  public void giveBack() {
    redeliver(DeliveryOutcome.UNSEEN);
  }

  private void redeliver(DeliveryOutcome outcome) {
    if (!settled && !isStale()) {
      inbox.redeliver(this, outcome);
    }
    forget();
  }

  /**
   * Marks this range settled without telling the node, which has already settled it or has it in a
   * transaction.
   */
  public void forget() {
    if (!settled && !isLocal() && !isStale()) {
      inbox.onSettled();
    }
    settled = true;
    if (kept != null) {
      // A consumer remembers its latest delivery range, which must not keep large messages alive.
      kept.clear();
    }
  }

  /**
   * Commits a transaction that has only received this range, without the node, if it came by one
   * direct path. If this returns false, the commit must go to the node.
   */
  public boolean commitDirect() {
    return !settled && !isStale() && inbox.commitDirect(this);
  }

  /**
   * Readies this range for an XA branch or a prepared part, which only the node can hand its
   * messages to.
   */
  public void onXa() {
    if (!settled) {
      inbox.onXa();
      inbox.makeKnownToNode(last);
    }
  }

  /** Lists, for a commit request, the unsettled ranges that the node tracks. */
  public static List<DeliveryNumbers> describe(List<DeliveryRange> ranges) {
    return ranges.stream()
        .filter(DeliveryRange::needsNode)
        .map(each -> new DeliveryNumbers(each.inbox.id, each.first, each.last))
        .toList();
  }

  /** Lists, for a local commit request, what covers the messages that came by direct paths. */
  public static List<PathReceipt> receipts(List<DeliveryRange> ranges) {
    List<PathReceipt> receipts = new ArrayList<>();
    ranges.stream()
        .filter(each -> !each.settled)
        .forEach(each -> each.inbox.addReceipts(each, receipts));
    return receipts;
  }

  /** Marks this range settled by a local commit. */
  public void onCommitted() {
    if (!settled && !isStale()) {
      inbox.onCommitted(this);
    }
    forget();
  }
}
