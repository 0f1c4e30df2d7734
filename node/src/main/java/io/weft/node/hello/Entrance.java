package io.weft.node.hello;

import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.node.access.Caller;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/**
 * The way from a port to one partition's thread: that partition's transports, which no other
 * shares, and whoever takes its links. Any thread may call.
 */
public final class Entrance implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.hello");

  final TransportAcceptors acceptors;
  final BiConsumer<NodeLink, Caller> onLink;

  private final AtomicBoolean warnedOfPrivateRings = new AtomicBoolean();
  private volatile Runnable endHellos = () -> {};
  private volatile boolean isWithdrawn;

  /**
   * Makes an entrance, whose transports start when they are first needed.
   *
   * @param onLink takes charge of each new link; runs on the listener's thread and must not block
   */
  public Entrance(Settings settings, long incarnation, BiConsumer<NodeLink, Caller> onLink) {
    acceptors = new TransportAcceptors(settings, incarnation);
    this.onLink = onLink;
  }

  /** See {@link TransportAcceptors#largestRing}. */
  public int largestRing() {
    return acceptors.largestRing();
  }

  /**
   * Allocates memory for a ring: shared memory if possible, and otherwise private memory. May
   * block.
   */
  public Region allocate(int size) {
    try {
      Region shared = acceptors.get("shm").allocate(size);
      if (shared != null) {
        return shared;
      }
    } catch (IOException e) {
      LOG.log(
          warnedOfPrivateRings.getAndSet(true) ? Level.DEBUG : Level.WARNING,
          "A topic's ring cannot go in shared memory, so its subscribers on this host will be slower: "
              + Printable.reason(e));
    }
    return Region.allocate(size);
  }

  void onWithdrawal(Runnable endingHellos) {
    endHellos = endingHellos;
  }

  boolean isWithdrawn() {
    return isWithdrawn;
  }

  /** Ends the hellos that lead here. No link is handed over once this has returned. */
  public void withdraw() {
    isWithdrawn = true;
    endHellos.run();
  }

  /** Frees the transports, so their links and ring shares must have been closed. */
  @Override
  public void close() {
    withdraw();
    acceptors.close();
  }
}
