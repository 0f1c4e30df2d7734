package io.weft.jms.engine;

import io.weft.core.codec.Decoder;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.message.Envelope;
import jakarta.jms.JMSException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's messages. After it is closed, its id lives on at the node until its receipts have
 * been settled.
 */
public abstract sealed class Inbox permits QueueInbox, FeedInbox {
  final Engine engine;
  final int id;
  Call opening = Call.done();
  @Nullable Failure failure;
  int unsettled;
  boolean closed;
  private boolean detached;

  Inbox(Engine engine) throws JMSException {
    this.engine = engine;
    id = Engine.freeId(engine.inboxes.table, "consumers");
  }

  /** Asks the node for this consumer. If it refuses, the inbox is finished. */
  void open(Request request, Consumer<Reply> onOpen) {
    engine.inboxes.table.put(id, this);
    opening =
        engine.call(
            request,
            reply -> {
              if (reply instanceof Reply.Failed) {
                closed = true;
                engine.inboxes.table.remove(id);
              } else {
                onOpen.accept(reply);
              }
            });
  }

  public Call opening() {
    return opening;
  }

  /** The next message, without taking it; or null, having asked the node for one. */
  public abstract @Nullable Delivery peek();

  /**
   * Hands over what {@link #peek} returned.
   *
   * @param latest this inbox's latest receipt, which is extended if it is not settled
   */
  public Receipt take(Delivery delivery, @Nullable Receipt latest) {
    remove(delivery);
    Receipt receipt = latest;
    if (receipt == null || receipt.isSettled()) {
      receipt = new Receipt(this, delivery.number, this instanceof FeedInbox);
      unsettled++;
    }
    receipt.add(delivery);
    return receipt;
  }

  /** Asks the node what is waiting. The result turns true once {@link #peek} has seen all of it. */
  public abstract BooleanSupplier drain();

  /** The application found nothing and may not be back soon, so others should get what comes. */
  public void rest() {}

  /** Why no more messages will come, or null. */
  public @Nullable Failure failure() {
    return failure;
  }

  /** Ends deliveries; the answer means that others can have what this consumer had fetched. */
  public Call close() {
    if (closed) {
      return Call.done();
    }
    closed = true;
    return engine.call(
        new Request.Detach(id, stop()),
        reply -> {
          detached = true;
          releaseIfDone();
        });
  }

  void onSettled() {
    unsettled--;
    releaseIfDone();
  }

  private void releaseIfDone() {
    if (detached && unsettled == 0) {
      engine.tell(new Request.Release(id));
      engine.inboxes.table.remove(id);
    }
  }

  boolean hasExpired(byte[] message, int offset) {
    long expiration = Envelope.expiration(message, offset);
    return expiration != 0 && expiration <= engine.wallClock.millis();
  }

  abstract void onFrame(FrameKind kind, Decoder frame);

  abstract void remove(Delivery delivery);

  abstract void acknowledge(Receipt receipt);

  abstract void redeliver(Receipt receipt);

  /** Drops what has not been handed over, and returns the number of the last that was. */
  abstract long stop();

  void tick() {}

  void onLinkClosing() {}
}
