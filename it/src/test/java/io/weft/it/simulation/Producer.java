package io.weft.it.simulation;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.ProducerChannel;
import io.weft.client.SessionChannel;
import io.weft.client.engine.EngineProbe;
import io.weft.client.engine.SendStream;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends outside transactions, one at a time or many at once, in one session after another. */
final class Producer extends ProviderActor {
  private final List<Work> unasked = new ArrayList<>();

  /**
   * What the send listeners have heard. It is checked here, since the provider only logs what they
   * throw.
   */
  private final ArrayDeque<Runnable> outcomes = new ArrayDeque<>();

  /** The sends that a closing session stopped waiting for, which its stream must still decide. */
  private final List<Sending> abandoned = new ArrayList<>();

  /** The names of the session's streams, one in each partition that it has sent to. */
  private final Set<Long> streams = new LinkedHashSet<>();

  private final List<Address> targets;
  private final int mostPending;
  private final int persistentInFour;
  private boolean isSteady;
  private int pending;
  private boolean closed;

  Producer(Application application, List<Address> targets) {
    super(application);
    this.targets = targets;
    mostPending = world.anyOf(1, 8, 64);
    persistentInFour = world.anyOf(1, 3, 4);
  }

  /** One that sends briskly, and nearly always what can go direct. */
  static Producer steady(Application application, Address queue) {
    Producer producer = new Producer(application, List.of(queue));
    producer.isSteady = true;
    return producer;
  }

  @Override
  void run() throws ClientException {
    while (!world.quiet) {
      SessionChannel session = provider.openSession(AckMode.AUTO);
      ProducerChannel producer = session.openProducer();
      while (!world.quiet && !world.oneIn(1500)) {
        if (world.oneIn(8)) {
          sleep(world.upTo(isSteady ? 200 : 400));
        } else if (pending - outcomes.size() < mostPending) {
          send(producer);
          maybeYield();
        } else {
          block(() -> !outcomes.isEmpty());
        }
        collect();
      }
      session.close();
      onClosed();
    }
    closed = true;
  }

  private void send(ProducerChannel producer) throws ClientException {
    boolean isPlain = isSteady && !world.oneIn(100);
    boolean persistent = !isPlain && world.between(1, 4) <= persistentInFour;
    Work work = new Work(world, "a send at " + world.nanos() / 1000 + " us");
    work.become(Work.State.ASKED);
    long losses = application.lostLinks();
    Address to = world.anyOf(targets);
    Sending send =
        isPlain
            ? new Sending(application, work, to)
            : new Sending(application, work, to, persistent);
    if (persistent && mostPending == 1) {
      try {
        streams.add(send.through(producer, null));
        onOutcome(work, losses, null);
      } catch (ClientException e) {
        // Only a full disk may refuse it, and only a node that has restarted may not know.
        if (e.code() != null && e.code() != ErrorCode.LIMIT) {
          throw e;
        }
        onOutcome(work, losses, e);
      }
    } else if (persistent || world.oneIn(isPlain && world.isLinked ? 100 : 2)) {
      pending++;
      streams.add(
          send.through(
              producer, failure -> outcomes.add(() -> onHeard(send, work, losses, failure))));
    } else {
      streams.add(send.through(producer, null));
      unasked.add(work);
    }
  }

  private void collect() {
    for (; !outcomes.isEmpty(); pending--) {
      outcomes.remove().run();
    }
  }

  private void onHeard(Sending send, Work work, long losses, @Nullable ClientException failure) {
    if (failure != null && failure.getMessage().contains("session was closed")) {
      abandoned.add(send);
    }
    onOutcome(work, losses, failure);
  }

  private void onOutcome(Work work, long losses, @Nullable ClientException failure) {
    if (failure == null) {
      work.become(Work.State.DONE);
      world.note(
          losses == application.lostLinks() ? Event.CONFIRMED : Event.CONFIRMED_ON_A_LATER_LINK,
          work);
    } else if (failure.code() != null) {
      // A failure that names no problem says that the send's fate is unknown.
      work.become(Work.State.REFUSED);
      world.note(Event.REJECTED, work);
    }
  }

  /**
   * A session that the node has closed has had all its sends taken, even those that asked for no
   * word.
   */
  private void onClosed() {
    collect();
    world.check(pending == 0, "A session closed with sends undecided", pending);
    for (long name : streams) {
      SendStream stream = EngineProbe.sendStream(engines, name);
      block(() -> EngineProbe.sendStream(engines, name) == null);
      for (Sending send : abandoned) {
        world.check(
            stream == null || send.session() != name || stream.isDecided(send.sequence()),
            "A stream closed with a send undecided",
            send.sequence());
      }
    }
    streams.clear();
    abandoned.clear();
    world.note(Event.SESSION_CLOSED, this);
    unasked.forEach(work -> work.become(Work.State.DONE));
    unasked.clear();
  }

  @Override
  void onDeath() {
    collect();
    unasked.forEach(Work::strand);
  }

  @Override
  boolean isIdle() {
    return closed;
  }
}
