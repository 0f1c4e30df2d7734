package io.weft.rdma.cm;

import io.weft.core.wait.EventSource;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.rdma.verbs.CompletionChannel;
import io.weft.rdma.verbs.Device;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets the threads that wait for some completion queues sleep on their channel themselves, so that
 * no other thread need wake them. Any thread may call.
 *
 * <p>An event wakes every thread that sleeps on the channel, whoever it is for. So only the first
 * few do, and the completion thread rings the bells of any others.
 */
public final class CompletionWatch implements EventSource {
  private static final int MOST_DIRECT = 4;

  private final CompletionChannel channel;
  private final SelectableChannel selectable;
  private final EventSource queues;
  private final Fabric fabric;
  private final AtomicBoolean hasEvent = new AtomicBoolean();

  /** The sleepers that wait. Guarded by this, like the next field. */
  private final Map<Sleeper, Waiter> waiters = new HashMap<>();

  /**
   * The sleepers that sleep on the channel: some of the waiters', and perhaps the completion
   * thread's.
   */
  private final Map<Sleeper, Watcher> watchers = new HashMap<>();

  /** A sleeper that waits for so many links or views, through a watcher that may be itself. */
  private static final class Waiter {
    final Sleeper watcher;
    int owners;

    Waiter(Sleeper watcher) {
      this.watcher = watcher;
    }
  }

  private static final class Watcher {
    final AutoCloseable watching;
    int waiters;

    Watcher(AutoCloseable watching) {
      this.watching = watching;
    }
  }

  /** Makes a channel in a scope, in which the queues must then be made. */
  public CompletionWatch(ResourceScope scope, Device device, EventSource queues)
      throws IOException {
    this.queues = queues;
    fabric = scope.fabric();
    channel = scope.own(device.newChannel());
    selectable = scope.own(channel.openSelectable());
  }

  public CompletionChannel channel() {
    return channel;
  }

  /** Has a sleeper woken for these queues, for as long as an owner lives that keeps their scope. */
  void add(Sleeper sleeper, ResourceScope owner) {
    if (!owner.tryRetain()) {
      return;
    }
    try (owner) {
      enter(sleeper);
      owner.onFree(() -> leave(sleeper));
    } catch (ClosedSelectorException closed) {
      // Nobody is left to wake.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void enter(Sleeper sleeper) throws IOException {
    Waiter waiter = waiters.get(sleeper);
    if (waiter == null) {
      waiter = new Waiter(watchers.size() < MOST_DIRECT ? sleeper : fabric.relay());
      Watcher watcher = watchers.get(waiter.watcher);
      if (watcher == null) {
        watcher = new Watcher(waiter.watcher.add(this, selectable, () -> hasEvent.set(true)));
        watchers.put(waiter.watcher, watcher);
      }
      watcher.waiters++;
      waiters.put(sleeper, waiter);
    }
    waiter.owners++;
  }

  private synchronized void leave(Sleeper sleeper) {
    Waiter waiter = Objects.requireNonNull(waiters.get(sleeper));
    if (--waiter.owners == 0) {
      waiters.remove(sleeper);
      Watcher watcher = Objects.requireNonNull(watchers.get(waiter.watcher));
      if (--watcher.waiters == 0) {
        watchers.remove(waiter.watcher);
        Quietly.close(watcher.watching);
      }
    }
  }

  @Override
  public void poll() {
    queues.poll();
  }

  /**
   * Takes the last event only now, so that its system call does not delay the message that it was
   * for. Whoever takes an event arms the queues again, so the other sleepers miss nothing.
   */
  @Override
  public void arm() {
    if (hasEvent.getAndSet(false)) {
      channel.takeEvent();
    }
    queues.arm();
  }
}
