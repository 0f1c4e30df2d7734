package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.PendingCall;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread of an application. Where a thread would block, it names what to do afterwards. */
abstract class Actor {
  final Application application;
  final World world;
  final Engine engine;

  private BooleanSupplier condition = () -> true;
  private Step next = this::begin;

  interface Step {
    void run() throws ClientException;
  }

  Actor(Application application) {
    this.application = application;
    world = application.world;
    engine = application.engine();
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

  /** Opens a consumer, and hands it over once the node has taken it. */
  final void open(Source source, Consumer<Inbox> then) throws ClientException {
    Inbox inbox = source.open(engine);
    waitFor(
        inbox.opening(),
        () -> {
          inbox.opening().get();
          source.onOpened();
          then.accept(inbox);
        });
  }

  final @Nullable Delivery peek(Inbox inbox) throws ClientException {
    Failure failure = inbox.failure();
    if (failure != null) {
      throw failure.toException();
    }
    return inbox.peek();
  }

  @Override
  public String toString() {
    return getClass().getSimpleName();
  }
}
