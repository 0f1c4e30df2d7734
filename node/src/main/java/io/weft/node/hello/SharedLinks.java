package io.weft.node.hello;

import io.weft.core.multiplex.Multiplexer;
import io.weft.core.multiplex.NodeMultiplexer;
import io.weft.core.multiplex.SublinkBudget;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.node.access.Caller;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A port's shared links, and the thread that hears their bells and wakes the partitions. Partitions
 * that are awake read those links themselves, so a busy link's bytes do not pass through that
 * thread. It starts with the first such link.
 */
final class SharedLinks {
  /** How often the thread looks at a link that it has left to the partitions. */
  private static final long LOOK_MILLIS = 2;

  private static final long STOP_MILLIS = 30_000;

  private final long process = new SecureRandom().nextLong() | 1;
  private final Set<Multiplexer> all = ConcurrentHashMap.newKeySet();

  /** For this class's thread. */
  private final Set<NodeMultiplexer> unarmed = new HashSet<>();

  private final PartitionRoutes routes;
  private final Consumer<Throwable> onFailure;
  private final Thread thread = new Thread(this::run, "weft-links");
  private volatile @Nullable Sleeper sleeper;
  private volatile boolean isClosed;

  /** {@code onFailure} runs on the thread if that cannot go on. */
  SharedLinks(PartitionRoutes routes, Consumer<Throwable> onFailure) {
    this.routes = routes;
    this.onFailure = onFailure;
    thread.setDaemon(true);
  }

  /** A random number other than 0, by which a client knows that two links lead here. */
  long process() {
    return process;
  }

  /** Takes over a link, unless this throws. For the handshake listener's thread. */
  void add(NodeLink link, Caller caller, Entrance first) throws IOException {
    Sleeper running = sleeper;
    if (running == null) {
      running = new Sleeper();
      sleeper = running;
      thread.start();
    }
    first.onLink.accept(new Served(link, caller, running).start(), caller);
  }

  /** One link, all of whose sublinks have the caller that its hello has admitted. */
  private final class Served implements NodeMultiplexer.Owner {
    private final Caller caller;
    private final NodeMultiplexer shared;
    private final NodeLink first;

    Served(NodeLink link, Caller caller, Sleeper running) {
      this.caller = caller;
      Bell bell = running.newBell(this::tend);
      shared = new NodeMultiplexer(link, bell, SublinkBudget.PROCESS, this);
      first = shared.openFirst();
    }

    NodeLink start() {
      all.add(shared);
      shared.attach();
      return first;
    }

    private void tend() {
      if (shared.tend()) {
        unarmed.remove(shared);
      } else {
        unarmed.add(shared);
      }
    }

    @Override
    public @Nullable Consumer<NodeLink> takerFor(int partition) {
      PartitionRoutes.Route route = routes.find(partition, false);
      Entrance entrance = route == null ? null : route.entranceFor(false);
      return entrance == null ? null : sublink -> entrance.onLink.accept(sublink, caller);
    }

    @Override
    public void onEnded() {
      all.remove(shared);
    }
  }

  private void run() {
    try (Sleeper own = Objects.requireNonNull(sleeper)) {
      Deadline look = Deadline.afterMillis(LOOK_MILLIS);
      Deadline trim = Deadline.afterMillis(Multiplexer.TRIM_MILLIS);
      while (!isClosed) {
        // Nothing here uses interrupts, and a stray one would end every sleep at once.
        Thread.interrupted();
        own.sleep(Math.max(1, (unarmed.isEmpty() ? trim : look).remainingMillis()));
        if (look.hasPassed()) {
          look = Deadline.afterMillis(LOOK_MILLIS);
          unarmed.removeIf(NodeMultiplexer::tend);
        }
        if (trim.hasPassed()) {
          trim = Deadline.afterMillis(Multiplexer.TRIM_MILLIS);
          all.forEach(Multiplexer::trim);
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      onFailure.accept(e);
    }
  }

  /** Call it once no more links can be added. */
  void close() {
    isClosed = true;
    Sleeper running = sleeper;
    if (running != null) {
      running.execute(() -> {});
      Quietly.join(thread, STOP_MILLIS);
    }
    List.copyOf(all).forEach(each -> each.fail(new IOException("the node has stopped")));
  }
}
