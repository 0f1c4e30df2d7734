package io.weft.core.wait;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The one place where an I/O thread sleeps. Bells and tasks from other threads run inside {@link
 * #sleep}, on that thread.
 */
public final class Sleeper implements Executor, AutoCloseable {
  private final Selector selector = Selector.open();
  private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Consumer<SelectionKey> answer = this::answer;
  private volatile EventSource[] sources = {};
  private volatile boolean asleep;
  private volatile boolean hasDataChannels;
  private int answered;

  /** What a readable channel means. */
  enum Meaning {
    /** Messages may be waiting, which nothing else would show. */
    DATA,
    /** Its peer has gone. */
    END,
    /** An {@link EventSource} has something, which polling it shows too. */
    EVENT
  }

  private record Watch(Meaning meaning, Runnable onReady) {}

  public Sleeper() throws IOException {}

  /** Makes a bell whose {@code onRing} runs on the sleeping thread. Any thread may call. */
  public Bell newBell(Runnable onRing) {
    return new Bell(this, onRing);
  }

  SelectionKey watch(SelectableChannel channel, Meaning meaning, Runnable onReady)
      throws IOException {
    SelectionKey key =
        channel.register(selector, SelectionKey.OP_READ, new Watch(meaning, onReady));
    if (meaning == Meaning.DATA) {
      hasDataChannels = true;
    }
    return key;
  }

  /**
   * Polls a source at every turn, and sleeps on its channel, until the result is closed. Any thread
   * may call.
   *
   * @param onReadable must not ring a bell
   */
  public AutoCloseable add(EventSource source, SelectableChannel channel, Runnable onReadable)
      throws IOException {
    SelectionKey key = watch(channel, Meaning.EVENT, onReadable);
    change(all -> Stream.concat(all, Stream.of(source)));
    // A sleep that has begun has not armed this source.
    selector.wakeup();
    return () -> {
      change(all -> all.filter(each -> !each.equals(source)));
      // The key is not cancelled, since its channel could then not be added again before the next
      // sleep.
      key.interestOps(0);
    };
  }

  private synchronized void change(UnaryOperator<Stream<EventSource>> change) {
    sources = change.apply(Stream.of(sources)).toArray(EventSource[]::new);
  }

  /**
   * Whether a message can wait unseen until the next {@link #sleep}. If not, {@link #runTasks}
   * finds all but a peer's end. It stays true after such a channel's close, until {@link
   * #recountChannels}.
   */
  public boolean hasDataChannels() {
    return hasDataChannels;
  }

  /** For the sleeping thread, provided that no other attaches links to this sleeper. */
  public void recountChannels() {
    hasDataChannels =
        selector.keys().stream()
            .anyMatch(key -> ((Watch) key.attachment()).meaning == Meaning.DATA);
  }

  /** Has the sleeping thread run a task. Any thread may call. */
  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (asleep) {
      selector.wakeup();
    }
  }

  /**
   * Polls the sources and runs the tasks that are waiting, with no system call. Returns how many
   * tasks ran.
   */
  public int runTasks() {
    for (EventSource source : sources) {
      source.poll();
    }
    int count = 0;
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
      count++;
    }
    return count;
  }

  /**
   * Sleeps until a bell rings, a task comes or the time is up. It may also end for no such reason.
   *
   * @param millis 0 polls without sleeping
   * @return how many bells and tasks ran
   */
  public int sleep(long millis) throws IOException {
    boolean mayBlock = millis > 0 && tasks.isEmpty();
    if (mayBlock) {
      for (EventSource source : sources) {
        source.arm();
      }
    }
    answered = 0;
    asleep = mayBlock;
    try {
      if (mayBlock && tasks.isEmpty()) {
        selector.select(answer, millis);
      } else {
        selector.selectNow(answer);
      }
    } finally {
      asleep = false;
    }
    return answered + runTasks();
  }

  private void answer(SelectionKey key) {
    Watch watch = (Watch) key.attachment();
    answered += watch.meaning == Meaning.EVENT ? 0 : 1;
    watch.onReady.run();
  }

  @Override
  public void close() {
    Quietly.close(selector);
  }
}
