package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.EngineProbe;
import io.weft.client.engine.Engines;
import io.weft.client.engine.Failure;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.InboxGroup;
import io.weft.client.engine.PendingCall;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread of an application. Where a thread would block, it names what to do afterwards. */
abstract class Actor {
  final Application application;
  final World world;
  final Engines engines;

  /** The engine of the consumer that it opened last. */
  Engine engine;

  private BooleanSupplier condition = () -> true;
  private Step next = this::begin;

  interface Step {
    void run() throws ClientException;
  }

  Actor(Application application) {
    this.application = application;
    world = application.world;
    engines = application.engines();
  }

  abstract void begin() throws ClientException;

  /** Whether it has finished all that it began. */
  abstract boolean isIdle();

  void onDeath() {}

  /** Takes a few steps. One that names no other is taken again. */
  final void step() throws ClientException {
    for (int steps = world.upTo(8); steps > 0 && condition.getAsBoolean(); steps--) {
      condition = () -> true;
      next.run();
    }
  }

  final void waitFor(BooleanSupplier until, Step then) {
    condition = until;
    next = then;
  }

  final void waitFor(PendingCall call, Step then) {
    waitFor(call::isDone, then);
  }

  final void proceed(Step then) {
    waitFor(() -> true, then);
  }

  final void pause(int millis, Step then) {
    long end = world.millis() + millis;
    waitFor(() -> world.millis() >= end, then);
  }

  /** Finds a consumer's partition, opens it there, and hands it over once the node has taken it. */
  final void open(
      Address address,
      Request.Locating place,
      InboxGroup.Opener opener,
      Consumer<InboxGroup> then) {
    Step again = () -> pause(world.upTo(200), () -> open(address, place, opener, then));
    long locatedAt = engines.placementVersion();
    locate(
        place,
        () -> {
          Inbox inbox = opener.open(engine.inboxes());
          waitFor(
              inbox.opening(),
              () -> {
                if (inbox.opening().hasFailedWith(ErrorCode.ELSEWHERE)) {
                  again.run();
                } else {
                  inbox.opening().get();
                  InboxGroup consumer = new InboxGroup(engines, place, opener, List.of(inbox));
                  consumer.followPlacement(locatedAt);
                  noteHome(address);
                  then.accept(consumer);
                }
              });
        });
  }

  private void locate(Request.Locating place, Step then) {
    Engine asked = engines.findUp();
    if (!engines.hasSeveralPartitions()) {
      engine = engines.first();
      proceed(then);
    } else if (asked == null) {
      pause(10, () -> locate(place, then));
    } else {
      PendingCall call = asked.call(place);
      waitFor(
          call,
          () -> {
            if (call.hasFailedWith(ErrorCode.LINK_LOST)
                || call.hasFailedWith(ErrorCode.UNAVAILABLE)) {
              pause(world.upTo(200), () -> locate(place, then));
            } else {
              engine = engines.of(((Reply.Located) call.get()).partitions().get(0));
              waitFor(engine::hasOpened, then);
            }
          });
    }
  }

  /** Notes in which partition its consumer is now. A restart may have had the name placed anew. */
  final void noteHome(Address address) {
    Engine home =
        engines.hasSeveralPartitions() ? EngineProbe.consuming(engines, address) : engines.first();
    if (home != null) {
      engine = home;
      world.homes.put(address, home.partition());
    }
  }

  final @Nullable Delivery peek(InboxGroup consumer, Address address) throws ClientException {
    Failure failure = consumer.failure();
    if (failure != null) {
      throw failure.toException();
    }
    Delivery next = consumer.peek();
    if (next != null) {
      noteHome(address);
    }
    return next;
  }

  @Override
  public String toString() {
    return getClass().getSimpleName();
  }
}
