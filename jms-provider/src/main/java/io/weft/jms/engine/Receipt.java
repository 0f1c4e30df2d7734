package io.weft.jms.engine;

import io.weft.core.control.Deliveries;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deliveries in a row from one inbox, which the application has had and must settle, once. */
public final class Receipt {
  final long first;
  long last;
  boolean persistent;

  /** The deliveries themselves, where the node does not keep them. */
  final @Nullable List<Delivery> kept;

  private final Inbox inbox;
  private boolean settled;

  Receipt(Inbox inbox, long first, boolean keep) {
    this.inbox = inbox;
    this.first = first;
    kept = keep ? new ArrayList<>(1) : null;
  }

  void add(Delivery delivery) {
    last = delivery.number;
    persistent |= delivery.isPersistent();
    if (kept != null) {
      kept.add(delivery);
    }
  }

  public boolean isSettled() {
    return settled;
  }

  /** Whether the node keeps any of them on disk, so that their acknowledgement should not wait. */
  public boolean isPersistent() {
    return persistent && kept == null;
  }

  public void acknowledge() {
    if (!settled) {
      inbox.acknowledge(this);
      committed();
    }
  }

  /** Has them delivered again, or dead-lettered. */
  public void fail() {
    if (!settled) {
      inbox.redeliver(this);
      committed();
    }
  }

  void addTo(List<Deliveries> consumed) {
    if (kept == null && !settled) {
      consumed.add(new Deliveries(inbox.id, first, last));
    }
  }

  /** The node needs to hear no more of them. */
  void committed() {
    if (!settled) {
      settled = true;
      inbox.onSettled();
    }
  }
}
