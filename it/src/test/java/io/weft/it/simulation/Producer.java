package io.weft.it.simulation;

import io.weft.core.message.Address;
import io.weft.core.protocol.SendFrame;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.SendStream;
import jakarta.jms.JMSException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Sends outside transactions, one at a time or many at once, in one session after another. */
final class Producer extends Actor {
  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private final List<Work> unasked = new ArrayList<>();
  private final List<Address> targets;
  private final int mostPending;
  private final int persistentInFour;
  private boolean closed;

  private record Pending(long sequence, Work work, long restorations) {}

  Producer(Application application, List<Address> targets) {
    super(application);
    this.targets = targets;
    mostPending = world.anyOf(1, 8, 64);
    persistentInFour = world.anyOf(1, 3, 4);
  }

  @Override
  void begin() throws JMSException {
    closed = world.quiet;
    if (!closed) {
      Sending session = new Sending(application);
      proceed(() -> produce(session));
    }
  }

  private void produce(Sending session) throws JMSException {
    collect(session.outbox);
    if (world.quiet || world.oneIn(1500)) {
      waitFor(session.outbox.close(), () -> onClosed(session.outbox));
    } else if (world.oneIn(8)) {
      pause(world.upTo(400), () -> produce(session));
    } else if (pending.size() < mostPending) {
      send(session);
    }
  }

  private void send(Sending session) throws JMSException {
    boolean persistent = world.between(1, 4) <= persistentInFour;
    boolean confirmed = persistent || world.oneIn(2);
    long sequence = session.outbox.nextSequence();
    Work work = new Work(world, "send " + sequence);
    work.become(Work.State.ASKED);
    if (session.trySend(
        work, world.anyOf(targets), persistent, confirmed ? SendFrame.CONFIRMED : 0)) {
      if (confirmed) {
        pending.add(new Pending(sequence, work, engine.restorations()));
      } else {
        unasked.add(work);
      }
    }
  }

  private void collect(SendStream outbox) {
    while (!pending.isEmpty() && outbox.isDecided(pending.element().sequence())) {
      Pending send = pending.remove();
      Failure rejection = outbox.takeRejection(send.sequence());
      if (rejection == null) {
        send.work().become(Work.State.DONE);
        world.note(
            send.restorations() == engine.restorations()
                ? Event.CONFIRMED
                : Event.CONFIRMED_ON_A_LATER_LINK,
            send.work());
      } else if (rejection.code() != null) {
        // A failure that names no problem says that the send's fate is unknown.
        send.work().become(Work.State.REFUSED);
        world.note(Event.REJECTED, send.work());
      }
    }
  }

  /** A session that has closed has had all its sends taken, even those that asked for no word. */
  private void onClosed(SendStream outbox) {
    world.note(Event.SESSION_CLOSED, this);
    collect(outbox);
    world.check(pending.isEmpty(), "A session closed with sends undecided", pending);
    unasked.forEach(work -> work.become(Work.State.DONE));
    unasked.clear();
    proceed(this::begin);
  }

  @Override
  boolean isIdle() {
    return closed;
  }
}
