package io.weft.jms.engine;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Outcome;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.control.Taking;
import io.weft.core.frame.FrameKind;
import io.weft.core.message.Envelope;
import io.weft.core.settings.ClientSettings;
import jakarta.jms.JMSException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The messages that the node has pushed to a consumer of a queue or of a named subscription. */
final class QueueInbox extends Inbox {
  /** A message that has waited here for so many ticks goes back to the node. */
  private static final int STALE_TICKS = 3;

  private final ArrayDeque<Delivery> buffer = new ArrayDeque<>();
  private final AckMemory memory = new AckMemory();
  private final IntFunction<Request> request;
  private final Window window;
  private final boolean browsing;
  private Reply.Opened node;
  private int epoch;
  private long handed;
  private long ticks;
  private long acknowledged;
  private int credit;
  private boolean owing;

  QueueInbox(Engine engine, Taking taking, IntFunction<Request> request) throws JMSException {
    super(engine);
    this.request = request;
    node = engine.terms();
    window = new Window(engine.nanoClock, engine.settings.get(ClientSettings.CONSUMER_WINDOW_SIZE));
    browsing = taking == Taking.BROWSE;
  }

  @Override
  Request request() {
    memory.onLink(node, engine.terms());
    node = engine.terms();
    return request.apply(id);
  }

  @Override
  void onAttached(Reply reply) {}

  @Override
  void onLinkLost() {
    stop();
    epoch = 0;
    handed = 0;
    acknowledged = 0;
    credit = 0;
    owing = false;
    memory.onLinkLost();
    if (browsing) {
      failure = new Failure(null, "The link to the node was lost while browsing", null);
    }
    super.onLinkLost();
  }

  @Override
  @Nullable Runnable checkpoint() {
    return memory.checkpoint();
  }

  @Override
  void onFrame(FrameKind kind, Decoder frame) {
    if (kind != FrameKind.DELIVER) {
      throw new MalformedException("a topic's log for a queue's consumer");
    }
    if (frame.getInt() == epoch && !closed) {
      long number = frame.getLong();
      long messageId = frame.getLong();
      int count = frame.getInt();
      int start = frame.position();
      Envelope.check(frame.array(), start, frame.remaining());
      buffer.add(
          new Delivery(
              Arrays.copyOfRange(frame.array(), start, start + frame.remaining()),
              number,
              messageId,
              count,
              ticks));
      stir();
    }
  }

  /** The delivery keeps its place meanwhile, so later ones wait behind it. */
  @Override
  Consumer<byte[]> onParcel(Decoder frame) {
    if (frame.getInt() != epoch || closed) {
      return unwanted -> {};
    }
    Delivery delivery =
        new Delivery(new byte[0], frame.getLong(), frame.getLong(), frame.getInt(), ticks);
    buffer.add(delivery);
    return whole -> {
      Envelope.check(whole, 0, whole.length);
      delivery.message = whole;
      delivery.time = ticks;
      stir();
    };
  }

  private boolean isNextArriving() {
    return !buffer.isEmpty() && buffer.element().isArriving();
  }

  @Override
  public @Nullable Delivery peek() {
    Delivery next = buffer.peek();
    for (; next != null; next = buffer.peek()) {
      if (next.isArriving()) {
        return null;
      }
      boolean known = memory.recognizes(next);
      if (!known && !hasExpired(next.message, 0)) {
        break;
      }
      remove(next);
      engine.tell(
          new Request.Settle(
              id, next.number, next.number, known ? Outcome.ACKNOWLEDGED : Outcome.EXPIRED));
      if (known) {
        memory.add(next.id);
      }
    }
    if (next == null && attached && !closed) {
      grant(window.onEmpty());
    }
    return next;
  }

  @Override
  void remove(Delivery delivery) {
    buffer.remove();
    handed = delivery.number;
    grant(window.onHanded(FrameKind.cost(delivery.message.length)));
  }

  /** A first delivery seldom does: its loss raises the count in any case, to flag the message. */
  private boolean needsAnnouncing(Delivery delivery) {
    return delivery.count > 1 || node.redelivery().isSpent(1);
  }

  @Override
  public boolean announce(Delivery delivery) {
    if (needsAnnouncing(delivery) && !browsing && !delivery.announced) {
      delivery.announced = true;
      engine.tell(new Request.Seen(id, delivery.number));
    }
    return delivery.announced;
  }

  private void grant(int more) {
    if (more > 0) {
      credit += more;
      owe();
      engine.inboxes.writeAcks();
    }
  }

  private void owe() {
    if (!owing) {
      owing = true;
      engine.inboxes.owe(this);
    }
  }

  void writeAck() {
    engine.writer.ack(id, acknowledged, credit);
    credit = 0;
    owing = false;
  }

  @Override
  void acknowledge(Receipt receipt) {
    if (receipt.isStale()) {
      for (int i = 0; i < receipt.count(); i++) {
        if (AckMemory.meansTheSame(receipt.id(i), receipt.node, node)) {
          memory.expect(receipt.id(i));
        }
      }
      return;
    }
    for (int i = 0; i < receipt.count() && !browsing; i++) {
      memory.add(receipt.id(i));
    }
    if (unsettled == 1) {
      acknowledged = Math.max(acknowledged, receipt.last);
      owe();
    } else {
      engine.tell(new Request.Settle(id, receipt.first, receipt.last, Outcome.ACKNOWLEDGED));
    }
  }

  @Override
  public @Nullable Delivery takeForGood() {
    Delivery next = unsettled > 0 || buffer.isEmpty() ? null : peek();
    if (next == null || next.isPersistent() || needsAnnouncing(next)) {
      return null;
    }
    engine.counts.add(Counts.Count.RECEIVED, 1);
    memory.add(next.id);
    acknowledged = next.number;
    owe();
    remove(next);
    return next;
  }

  /** What was fetched ahead goes back too, so that the order holds. */
  @Override
  void redeliver(Receipt receipt, Outcome outcome) {
    giveBack();
    engine.tell(new Request.Settle(id, receipt.first, receipt.last, outcome));
  }

  @Override
  public BooleanSupplier drain() {
    if (!attached) {
      return () -> true;
    }
    return new BooleanSupplier() {
      private long asked = handed;
      private Call call = engine.call(new Request.Drain(id));

      /** Asks again if the answer only meant that the credit went on expired messages. */
      @Override
      public boolean getAsBoolean() {
        if (call.isDone() && asked != handed && attached && !closed) {
          asked = handed;
          call = engine.call(new Request.Drain(id));
        }
        return call.isDone() && !isNextArriving();
      }
    };
  }

  /** A large message is let finish, or short receives on a slow link would never get it. */
  @Override
  public void rest() {
    if (!isNextArriving()) {
      giveBack();
    }
  }

  private void giveBack() {
    if (attached && !closed && !browsing && (window.hasCredit() || !buffer.isEmpty())) {
      engine.tell(new Request.GiveBack(id, stop()));
    }
  }

  @Override
  long stop() {
    buffer.clear();
    window.reset();
    epoch++;
    stir();
    return handed;
  }

  @Override
  void tick() {
    ticks++;
    window.tick();
    Delivery oldest = buffer.peek();
    if (oldest != null && !pinned && ticks - oldest.time >= STALE_TICKS) {
      rest();
    }
  }
}
