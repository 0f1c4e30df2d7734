package io.weft.it.simulation;

import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.PendingCall;
import jakarta.jms.JMSException;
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
    void run() throws JMSException;
  }

  Actor(Application application) {
    this.application = application;
    world = application.world;
    engine = application.engine();
  }

  abstract void begin() throws JMSException;

  /** Whether it has finished all that it began. */
  abstract boolean isIdle();

  void onDeath() {}

  /** Takes a few steps. One that names no other is taken again. */
  final void step() throws JMSException {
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
  final void open(Source source, Consumer<Inbox> then) throws JMSException {
    Inbox inbox = source.open(engine);
    waitFor(
        inbox.opening(),
        () -> {
          inbox.opening().get();
          source.onOpened();
          then.accept(inbox);
        });
  }

  final @Nullable Delivery peek(Inbox inbox) throws JMSException {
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
