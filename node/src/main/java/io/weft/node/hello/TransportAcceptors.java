package io.weft.node.hello;

import io.weft.core.hello.TransportHints;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Services;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A partition's transports, each started when it is first needed. Any thread may call. */
final class TransportAcceptors implements AutoCloseable {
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
  int largestRing() {
    return started.values().stream()
        .mapToInt(Acceptor::largestRing)
        .min()
        .orElse(Integer.MAX_VALUE);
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

  @Override
  public void close() {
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
