package io.weft.it.simulation;

import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.Offloader;
import io.weft.client.io.EngineDriver;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Runs the real provider on the world's clock, with a {@link Fiber} for each of its threads. */
final class SimulatedDriver extends EngineDriver {
  private final List<Fiber> fibers = new ArrayList<>();
  private final ArrayDeque<Runnable> offloaded = new ArrayDeque<>();
  private final World world;
  private Fiber running;
  private boolean dead;

  SimulatedDriver(Engine engine, World world) {
    super(engine);
    this.world = world;
  }

  /** Gives a turn to each thread that can go on. */
  void step() {
    for (int left = offloaded.size(); left > 0; left--) {
      offloaded.remove().run();
    }
    for (int i = 0; i < fibers.size(); i++) {
      running = fibers.get(i);
      if (running.isReady()) {
        running.resume();
      }
    }
    fibers.removeIf(Fiber::hasEnded);
  }

  /** Blocks the calling fiber for at least one step. */
  void block(BooleanSupplier until) {
    running.block(until);
  }

  void kill() {
    dead = true;
    for (Fiber fiber : fibers) {
      running = fiber;
      fiber.kill();
    }
  }

  @Override
  public Thread spawn(String name, boolean isDaemon, Runnable work) {
    Fiber fiber = new Fiber(name, work);
    fibers.add(fiber);
    return fiber.thread;
  }

  /** A job and its callback each take a step. A fiber for each would take most of a run's time. */
  @Override
  public <T> void offload(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    offloaded.add(() -> offloaded.add(Offloader.complete(job, onDone, onFailure)));
  }

  @Override
  public void join(Thread thread) {
    block(() -> fibers.stream().noneMatch(fiber -> fiber.thread == thread));
  }

  @Override
  public boolean awaitUninterruptibly(BooleanSupplier condition, Deadline deadline) {
    if (!condition.getAsBoolean()) {
      block(() -> condition.getAsBoolean() || deadline.hasPassed());
    }
    return condition.getAsBoolean();
  }

  @Override
  public boolean await(BooleanSupplier condition, Deadline deadline) {
    return awaitUninterruptibly(condition, deadline);
  }

  @Override
  public boolean awaitMessage(BooleanSupplier condition, Deadline deadline) {
    return awaitUninterruptibly(condition, deadline);
  }

  @Override
  public boolean awaitSync(BooleanSupplier condition, Deadline deadline) {
    return awaitUninterruptibly(condition, deadline);
  }

  @Override
  public long randomName() {
    return world.random.nextLong();
  }

  @Override
  public long millis() {
    return world.millis();
  }

  @Override
  public long roughMillis() {
    return world.millis();
  }

  @Override
  public Deadline deadline(long millis) {
    return Deadline.afterMillis(millis, world::nanos);
  }

  @Override
  public void flush() {
    if (!dead) {
      engines.flushAll();
    }
  }

  @Override
  public void signal() {
    flush();
  }

  @Override
  public long close() {
    throw new UnsupportedOperationException("A simulated process ends only by being killed");
  }

  // One fiber runs at a time, each step tests every condition, and the application flushes by
  // chance.

  @Override
  public void lock() {}

  @Override
  public void unlock() {}

  @Override
  public void wakeWaiters() {}

  @Override
  public void flushLazily() {}

  @Override
  public void sent(int pendingBefore) {}

  @Override
  public void viewRing(FeedInbox inbox) {}

  @Override
  public void onFailure(Consumer<Failure> listener) {}
}
