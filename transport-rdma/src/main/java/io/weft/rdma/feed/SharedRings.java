package io.weft.rdma.feed;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.cm.Domain;
import io.weft.rdma.cm.Scope;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The rings that the clients of one protection domain may read. Each is registered once, for as
 * long as it has a share. Any thread may call, and may be blocked.
 */
public final class SharedRings {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final long DEREGISTER_MILLIS = 10_000;

  private final Domain domain;
  private final long incarnation;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Ring, Registration> rings = new ConcurrentHashMap<>();
  private @Nullable NoticeSender sender;
  private boolean toldOfNoMulticast;

  public SharedRings(Domain domain, long incarnation) {
    this.domain = domain;
    this.incarnation = incarnation;
  }

  public RingShare share(Ring ring) throws IOException {
    lock.lock();
    try {
      Registration registration = rings.get(ring);
      if (registration == null || !registration.scope.tryRetain()) {
        registration = Scope.build(scope -> register(scope, ring));
        rings.put(ring, registration);
      }
      return new Share(registration, new AtomicBoolean());
    } finally {
      lock.unlock();
    }
  }

  private Registration register(Scope scope, Ring ring) throws IOException {
    Region region = ring.region().retain();
    scope.onFree(region::release);
    MemoryRegion memory =
        domain.expose(scope, region.buffer().slice(Ring.DATA_OFFSET, ring.capacity()));
    Announcer announcer = announcerOf(scope, ring);
    Registration registration =
        new Registration(
            scope,
            new RingDescriptor(
                incarnation,
                ring.id(),
                memory.address(),
                memory.remoteKey(),
                ring.capacity(),
                announcer != null),
            announcer);
    scope.onFree(() -> rings.remove(ring, registration));
    return registration;
  }

  private @Nullable Announcer announcerOf(Scope owner, Ring ring) {
    try {
      if (sender == null || !sender.scope().tryRetain()) {
        sender = Scope.build(scope -> new NoticeSender(scope, domain, incarnation));
      }
      owner.own(sender.scope());
      return sender.announcerOf(ring.id());
    } catch (IOException e) {
      LOG.log(
          toldOfNoMulticast ? Level.DEBUG : Level.INFO,
          "{0} cannot multicast, so notices go over the links: {1}",
          domain.device().name(),
          e.getMessage());
      toldOfNoMulticast = true;
      return null;
    }
  }

  private record Registration(
      Scope scope, RingDescriptor descriptor, @Nullable Announcer announcer) {}

  private record Share(Registration registration, AtomicBoolean closed) implements RingShare {
    @Override
    public byte[] descriptor() {
      return registration.descriptor.encode();
    }

    @Override
    public @Nullable Announcer announcer() {
      return registration.announcer;
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        Quietly.close(
            () -> registration.scope.closeAndWait(Deadline.afterMillis(DEREGISTER_MILLIS)));
      }
    }
  }
}
