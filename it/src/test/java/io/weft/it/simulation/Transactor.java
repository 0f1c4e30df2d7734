package io.weft.it.simulation;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.IncomingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.SessionChannel;
import io.weft.client.TransactionChannel;
import io.weft.core.message.Address;
import java.util.List;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one transaction after another. Each takes a few messages, if it has a source, and sends a
 * few, if it has targets. How one starts and ends is left to the kind of transaction.
 */
abstract class Transactor extends ProviderActor {
  Work work;

  private final AckMode mode;
  private final @Nullable Source source;
  private final List<Address> targets;
  private boolean idle;

  Transactor(
      Application application, AckMode mode, @Nullable Source source, List<Address> targets) {
    super(application);
    this.mode = mode;
    this.source = source;
    this.targets = targets;
    work = new Work(world, "nothing");
  }

  /** Finishes what an earlier life of the process has left. */
  void recover(TransactionChannel transactions) throws XAException {}

  /** Starts a transaction, and tells whether it could. */
  boolean start(TransactionChannel transactions) throws XAException {
    return true;
  }

  /** Ends it one way or another. */
  abstract void end(TransactionChannel transactions) throws ClientException, XAException;

  @Override
  final void run() throws ClientException, XAException {
    SessionChannel session = provider.openSession(mode);
    recover(session.transactions());
    ProducerChannel producer = session.openProducer();
    ConsumerChannel consumer = source == null ? null : source.open(session);
    if (consumer != null) {
      noteHome(source.address);
    }
    while (consumer != null || !world.quiet) {
      int longest = consumer == null ? 300 : !world.quiet && world.oneIn(30) ? 4000 : 1;
      sleep(world.upTo(longest) - 1);
      work = new Work(world, this + " at " + world.nanos() / 1000 + " us");
      if (start(session.transactions())) {
        if (consumer != null) {
          take(consumer);
        }
        for (int count = targets.isEmpty() ? 0 : world.upTo(5); count > 0; count--) {
          new Sending(application, work, world.anyOf(targets), !world.oneIn(5))
              .through(producer, null);
          maybeYield();
        }
        end(session.transactions());
      }
    }
    idle = true;
  }

  private void take(ConsumerChannel consumer) throws ClientException {
    idle = true;
    IncomingMessage message = consumer.receive(0);
    idle = false;
    for (int wanted = world.upTo(12); message != null; ) {
      noteHome(source.address);
      source.onTaken(message, work, application.isCutOffFrom(engine.partition(), message));
      maybeYield();
      message = --wanted == 0 ? null : consumer.receive(world.upTo(100));
    }
  }

  /** Records the outcome of a commit that was asked for when so many links had been lost. */
  final void onDecided(boolean committed, long lostLinks) {
    boolean doubted = lostLinks != application.lostLinks();
    if (committed) {
      world.note(doubted ? Event.DOUBT_ENDED_IN_COMMIT : Event.COMMITTED, work);
    } else {
      world.note(doubted ? Event.DOUBT_ENDED_IN_ROLLBACK : Event.ROLLED_BACK, work);
    }
    work.become(committed ? Work.State.DONE : Work.State.REFUSED);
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
