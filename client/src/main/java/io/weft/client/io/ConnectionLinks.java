package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.core.hello.MoveTicket;
import io.weft.core.multiplex.ClientMultiplexer;
import io.weft.core.multiplex.ClientMultiplexer.ClientSublink;
import io.weft.core.multiplex.Multiplexer;
import io.weft.core.multiplex.SublinkBudget;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Sleeper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A connection's links. A process that has several partitions gives one shared link, on which each
 * engine gets a sublink. So an engine asks on the links that there are before it dials a new one.
 * Callers hold the lock, unless a method says otherwise.
 */
final class ConnectionLinks {
  /** How long a process that may have died can delay the search for a partition's leader. */
  private static final long ASKING_MILLIS = 250;

  /** The wait for a process that has just answered a hello, and so is alive. */
  private static final long ASKING_AGAIN_MILLIS = 2000;

  /** How long an engine waits for another's hello, whose link may serve both. */
  private static final long HELLO_MILLIS = 100;

  private final List<Shared> shared = new ArrayList<>();
  private final List<LinkMover> movers = new ArrayList<>();
  private final Semaphore dialing = new Semaphore(1);
  private final Engine first;
  private final EngineLock lock;
  private final IoLoop ioLoop;
  private final Sleeper sleeper;
  private Deadline nextTrim = Deadline.afterMillis(Multiplexer.TRIM_MILLIS);

  private record Shared(ClientMultiplexer link, NodeDialer.Reached node) {}

  ConnectionLinks(Engine first, EngineLock lock, IoLoop ioLoop, Sleeper sleeper) {
    this.first = first;
    this.lock = lock;
    this.ioLoop = ioLoop;
    this.sleeper = sleeper;
  }

  /** Takes the link that a dialer has just made, and returns what its engine is to use. */
  ClientLink adopt(ClientLink link, NodeDialer nodes) {
    MoveTicket ticket = nodes.moveTicket();
    if (ticket != null) {
      movers.add(new LinkMover(ticket, nodes.current(), first));
    }
    if (nodes.reached().process() == 0) {
      return link;
    }
    ClientMultiplexer sublinks =
        new ClientMultiplexer(link, sleeper.newBell(() -> {}), SublinkBudget.PROCESS);
    shared.add(new Shared(sublinks, nodes.reached()));
    return sublinks.first();
  }

  /**
   * Makes one round of attempts to reach a partition, and passes the link to {@code use} under the
   * lock. Call it without the lock. An interrupt ends it, and its flag is kept.
   *
   * @param asksFirst false to dial even if a link that there is might serve
   */
  void reach(
      int partition,
      NodeDialer nodes,
      RetryBackoff retries,
      boolean asksFirst,
      Consumer<ClientLink> use)
      throws ClientException {
    nodes.beginRound(retries);
    boolean hasTurn = takeTurn();
    try {
      if (asksFirst && useSublink(partition, nodes, use)) {
        return;
      }
      useDialled(nodes.dialRound(retries, sleeper), partition, nodes, use);
    } finally {
      if (hasTurn) {
        dialing.release();
      }
    }
  }

  private boolean takeTurn() {
    try {
      return dialing.tryAcquire(HELLO_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private boolean useSublink(int partition, NodeDialer nodes, Consumer<ClientLink> use) {
    lock.lock();
    try {
      ClientLink sublink = ask(each -> true, partition, ASKING_MILLIS, nodes);
      if (sublink != null) {
        use.accept(sublink);
      }
      return sublink != null;
    } finally {
      lock.unlock();
    }
  }

  /** Drops the new link if another leads to the same process, and still works. */
  private void useDialled(
      ClientLink link, int partition, NodeDialer nodes, Consumer<ClientLink> use) {
    long process = nodes.reached().process();
    lock.lock();
    try {
      ClientLink sublink =
          ask(each -> each.node.process() == process, partition, ASKING_AGAIN_MILLIS, nodes);
      if (sublink != null) {
        link.close();
      }
      use.accept(sublink == null ? adopt(link, nodes) : sublink);
    } finally {
      lock.unlock();
    }
  }

  /** Asks for a sublink on some links at once, and keeps the first that is accepted. */
  private @Nullable ClientLink ask(
      Predicate<Shared> which, int partition, long millis, NodeDialer nodes) {
    Map<ClientSublink, NodeDialer.Reached> asked = new LinkedHashMap<>();
    for (Shared each : shared) {
      // Only the engines poll, so no answer would be read from a link that none of them uses.
      if (each.link.isInUse() && which.test(each)) {
        asked.put(each.link.open(partition), each.node);
      }
    }
    ioLoop.await(
        () ->
            asked.keySet().stream().anyMatch(ClientSublink::isOpen)
                || asked.keySet().stream().allMatch(ClientSublink::isRefused),
        Deadline.afterMillis(millis),
        0,
        IoLoop.LATER);
    ClientSublink kept = null;
    for (Map.Entry<ClientSublink, NodeDialer.Reached> each : asked.entrySet()) {
      ClientSublink sublink = each.getKey();
      if (kept == null && sublink.isOpen()) {
        kept = sublink;
        nodes.onSublink(each.getValue());
      } else {
        sublink.close();
      }
    }
    return kept;
  }

  /** The I/O thread calls it at each turn. */
  void maintain() {
    movers.removeIf(each -> !each.maintain());
    if (!shared.isEmpty() && nextTrim.hasPassed()) {
      nextTrim = Deadline.afterMillis(Multiplexer.TRIM_MILLIS);
      shared.removeIf(each -> each.link.hasEnded());
      shared.forEach(each -> each.link.trim());
    }
  }

  /** Ends the moves that are under way in other threads. */
  void abort() {
    movers.forEach(LinkMover::stop);
    movers.clear();
  }
}
