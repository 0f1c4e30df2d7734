package io.weft.it.simulation;

import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.transport.ClientLink;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.engine.SendStream;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs one transaction after another. Each takes a few messages, if it has a source, and sends a
 * few, if it has targets. How one starts and ends is left to the kind of transaction.
 */
abstract class Transactor extends Actor {
  final List<DeliveryRange> receipts = new ArrayList<>();
  Work work;

  private final @Nullable Source source;
  private final List<Address> targets;
  private @Nullable Sending session;
  private @Nullable Inbox inbox;
  private boolean idle;

  Transactor(Application application, @Nullable Source source, List<Address> targets) {
    super(application);
    this.source = source;
    this.targets = targets;
    work = new Work(world, "nothing");
  }

  /** Starts the transaction, and goes on to {@link #fill} it. */
  abstract void start() throws JMSException;

  /** Ends it one way or another, and goes on to the {@link #next}. */
  abstract void end() throws JMSException;

  final SendStream outbox() {
    return Objects.requireNonNull(session).outbox;
  }

  final void openSession() throws JMSException {
    if (session == null) {
      session = new Sending(application);
    }
  }

  @Override
  void begin() throws JMSException {
    openSession();
    if (source == null) {
      next();
    } else {
      open(
          source,
          opened -> {
            inbox = opened;
            next();
          });
    }
  }

  final void next() {
    receipts.clear();
    int longest = source == null ? 300 : !world.quiet && world.oneIn(30) ? 4000 : 1;
    pause(world.upTo(longest) - 1, this::awaitWork);
  }

  private void awaitWork() throws JMSException {
    idle = inbox == null ? world.quiet : peek(inbox) == null;
    if (!idle) {
      work = new Work(world, this + " at " + world.nanos() / 1000 + " us");
      start();
    }
  }

  final void fill() {
    int size = world.upTo(12);
    long deadline = world.millis() + world.upTo(100);
    proceed(() -> take(size, deadline));
  }

  private void take(int wanted, long deadline) throws JMSException {
    if (source == null || inbox == null || wanted == 0 || world.millis() > deadline) {
      int count = targets.isEmpty() || (source != null && receipts.isEmpty()) ? 0 : world.upTo(5);
      proceed(() -> send(count));
      return;
    }
    Delivery delivery = peek(inbox);
    if (delivery != null) {
      source.onTaken(delivery, work, application.isCutOff());
      DeliveryRange latest = receipts.isEmpty() ? null : receipts.get(receipts.size() - 1);
      DeliveryRange receipt = inbox.take(delivery, latest);
      if (receipt != latest) {
        receipts.add(receipt);
      }
      proceed(() -> take(wanted - 1, deadline));
    }
  }

  private void send(int count) throws JMSException {
    if (count == 0) {
      end();
    } else if (Objects.requireNonNull(session)
        .trySend(work, world.anyOf(targets), !world.oneIn(5), SendFrame.TRANSACTED)) {
      proceed(() -> send(count - 1));
    }
  }

  final boolean hasStaleRanges() {
    return receipts.stream().anyMatch(DeliveryRange::isStale);
  }

  /**
   * Commits under the session's next number, and records the answer. A full disk is tried again.
   */
  final void commit(
      LongFunction<Request> request, Step onCommitted, Step onDiskFull, Step onRefused) {
    ClientLink link = engine.link();
    work.become(Work.State.ASKED);
    PendingCall call = outbox().commit(request);
    waitFor(
        call,
        () -> {
          boolean doubted = link != engine.link();
          if (call.hasFailedWith(ErrorCode.DISK_FULL)) {
            world.note(Event.COMMIT_FOUND_DISK_FULL, work);
            work.become(Work.State.OPEN);
            pause(200, onDiskFull);
          } else if (call.hasFailedWith(ErrorCode.ROLLED_BACK)
              || call.get() instanceof Reply.XaFailed) {
            world.note(doubted ? Event.DOUBT_ENDED_IN_ROLLBACK : Event.ROLLED_BACK, work);
            work.become(Work.State.REFUSED);
            onRefused.run();
          } else {
            world.note(doubted ? Event.DOUBT_ENDED_IN_COMMIT : Event.COMMITTED, work);
            work.become(Work.State.DONE);
            onCommitted.run();
          }
        });
  }

  @Override
  final boolean isIdle() {
    return idle;
  }

  @Override
  final void onDeath() {
    work.orphan();
  }
}
