package io.weft.jms.engine;

import io.weft.core.codec.Encoder;
import io.weft.core.control.Deliveries;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.settings.Printable;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One session's sends, which it numbers, and the node's word on them. */
public final class Outbox {
  private final Map<Long, Failure> rejections = new HashMap<>();
  private final Engine engine;
  private final int id;
  private final long name;
  private final boolean transacted;
  private long sequence;
  private long confirmed;

  /** {@code name} is a random number, and the first part of its messages' ids. */
  public Outbox(Engine engine, long name, boolean transacted) throws JMSException {
    this.engine = engine;
    this.name = name;
    this.transacted = transacted;
    id = Engine.freeId(engine.outboxes, "sessions");
    engine.outboxes.put(id, this);
    engine.tell(new Request.OpenSession(id));
  }

  public long name() {
    return name;
  }

  /** The sequence number that the next message must carry. */
  public long nextSequence() {
    return sequence + 1;
  }

  /**
   * Packs a message for a route that is open.
   *
   * @param confirm whether the node is to say when it has it
   * @param message appends the encoded message
   */
  public void send(Route route, boolean confirm, Consumer<Encoder> message) throws JMSException {
    int flags = (confirm ? FrameKind.CONFIRMED : 0) | (transacted ? FrameKind.TRANSACTED : 0);
    Encoder out = engine.writer.begin(FrameKind.SEND).putInt(id).putInt(route.id).putByte(flags);
    int start = out.size();
    message.accept(out);
    int length = out.size() - start;
    int limit = engine.terms().maxMessageSize();
    if (length > limit) {
      throw new ResourceAllocationException(
          "A message of "
              + length
              + " bytes is past the node's maxMessageSize of "
              + Printable.size(limit));
    }
    engine.writer.end();
    sequence++;
    route.allowance -= FrameKind.cost(length);
    route.used = true;
  }

  public boolean isConfirmed(long sent) {
    return confirmed >= sent;
  }

  /** Why the node did not take a confirmed send, or null if it did. Ask once. */
  public @Nullable Failure takeRejection(long sent) {
    return rejections.isEmpty() ? null : rejections.remove(sent);
  }

  void onConfirm(long upTo) {
    confirmed = Math.max(confirmed, upTo);
  }

  void onRejected(long sent, Failure why) {
    rejections.put(sent, why);
  }

  /**
   * Commits the sends and the receipts. If the node refuses, the receipts fail, as in a rollback.
   */
  public Call commit(List<Receipt> receipts) {
    List<Deliveries> consumed = new ArrayList<>();
    receipts.forEach(receipt -> receipt.addTo(consumed));
    return engine.call(
        new Request.Commit(id, consumed),
        reply ->
            receipts.forEach(reply instanceof Reply.Failed ? Receipt::fail : Receipt::committed));
  }

  public Call rollback() {
    return engine.call(new Request.Rollback(id));
  }

  /** Its answer means that the node has everything that the session has sent. */
  public Call close() {
    return engine.call(new Request.CloseSession(id), reply -> engine.outboxes.remove(id));
  }
}
