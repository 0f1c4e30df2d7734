package io.weft.node.hello;

import io.weft.core.hello.TransportHints;
import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Services;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A port's transports, each started when it is first needed. Any thread may call. */
public final class TransportAcceptors {
  private static final Logger LOG = System.getLogger("io.weft.hello");

  private final AtomicBoolean warnedOfPrivateRings = new AtomicBoolean();
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, Acceptor> started = new ConcurrentHashMap<>();
  private final Settings settings;
  private final long incarnation;
  private boolean closed;
  private volatile @Nullable String hints;

  TransportAcceptors(Settings settings, long incarnation) {
    this.settings = settings;
    this.incarnation = incarnation;
  }

  /**
   * Returns a transport's acceptor, and starts it if need be. A failure is not cached, since its
   * cause may be fixed by the next call.
   */
  Acceptor get(String scheme) throws IOException {
    Acceptor acceptor = started.get(scheme);
    return acceptor != null ? acceptor : start(scheme);
  }

  /** The least {@link Acceptor#largestRing} of the transports that have started. */
  public int largestRing() {
    return started.values().stream()
        .mapToInt(Acceptor::largestRing)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  /**
   * Allocates memory for a ring: shared memory if possible, and otherwise private memory. May
   * block.
   */
  public Region allocate(int size) {
    try {
      Region shared = get("shm").allocate(size);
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

  /** This node's {@link TransportHints}, computed on first use. */
  String hints() {
    String known = hints;
    if (known == null) {
      known = TransportHints.describe();
      hints = known;
    }
    return known;
  }

  private Acceptor start(String scheme) throws IOException {
    lock.lock();
    try {
      if (closed) {
        throw new IOException("the node is stopping");
      }
      Acceptor acceptor = started.get(scheme);
      if (acceptor == null) {
        Transport transport = Services.transport(scheme);
        transport.checkUsable();
        acceptor = transport.serve(settings, incarnation);
        started.put(scheme, acceptor);
      }
      return acceptor;
    } finally {
      lock.unlock();
    }
  }

  /** Their links and ring shares must have been closed. */
  void close() {
    lock.lock();
    try {
      closed = true;
      started.values().forEach(Quietly::close);
      started.clear();
    } finally {
      lock.unlock();
    }
  }
}
