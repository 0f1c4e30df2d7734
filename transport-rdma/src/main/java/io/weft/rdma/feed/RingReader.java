package io.weft.rdma.feed;

import io.weft.core.transport.RingView;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Issues the RDMA Reads and polls the notices for one client link's ring views, which share the
 * link's queue pair. Like the link, it is for one thread at a time, except where a method says
 * otherwise.
 */
public final class RingReader {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  /** How many views can have a fetch in flight; the others wait for a free slot. */
  private static final int FETCH_SLOTS = 8;

  /** The send-queue entries that this needs. A fetch takes two Reads where the ring wraps. */
  public static final int REQUESTS = 2 * FETCH_SLOTS;

  /** The most bytes in one fetch, and so the memory that a view pins. */
  private static final int WINDOW = 128 * 1024;

  private final SharedDomain domain;
  private final ArmedBell armedBell;
  private final SendRequests requests;
  private final @Nullable RemoteRing[] fetches = new RemoteRing[FETCH_SLOTS];
  private volatile @Nullable NoticeReceiver notices;
  private volatile boolean closed;
  private int closingViews;

  /** Creates a reader whose work request ids start at {@code firstId}. */
  public RingReader(SharedDomain domain, QueuePair pair, int firstId, ArmedBell armedBell) {
    this.domain = domain;
    this.armedBell = armedBell;
    requests = new SendRequests(pair, REQUESTS, firstId);
  }

  /** Opens a view of a remote ring. Any thread may call, at any time; the call may block. */
  public RingView open(byte[] descriptor) throws IOException {
    RingDescriptor ring = RingDescriptor.decode(descriptor);
    checkOpen();
    return ResourceScope.build(
        scope -> {
          MemoryRegion window =
              domain.allocate(scope, Math.min(WINDOW, ring.capacity()), Need.OPTIONAL);
          return new RemoteRing(
              this, scope, ring, window, ring.announced() ? listen(scope, ring) : null);
        });
  }

  private NoticeReceiver.@Nullable SeriesListener listen(ResourceScope owner, RingDescriptor ring) {
    try {
      NoticeReceiver.SeriesListener listener =
          NoticeReceiver.listen(owner, domain.address(), ring, armedBell);
      notices = listener.receiver;
      listener.receiver.arm(); // The link may be asleep already.
      return listener;
    } catch (IOException e) {
      LOG.log(Level.DEBUG, "Notices will come over the link: {0}", e.getMessage());
      return null;
    }
  }

  public void pollNotices() {
    NoticeReceiver receiver = notices;
    if (receiver != null) {
      receiver.poll();
    }
  }

  public void armNotices() {
    NoticeReceiver receiver = notices;
    if (receiver != null) {
      receiver.arm();
    }
  }

  /** Starts to fetch ring bytes into a view's window; false if no slot is free. */
  boolean start(RemoteRing view, long position, int length) throws IOException {
    int slot = 0;
    while (fetches[slot] != null) {
      if (++slot == FETCH_SLOTS) {
        return false;
      }
    }
    RingDescriptor ring = view.ring();
    int index = (int) position & (ring.capacity() - 1);
    int first = Math.min(length, ring.capacity() - index);
    requests.setSource(2 * slot, ring.address() + index, ring.key());
    requests.addRead(2 * slot, view.window(), 0, first, first == length);
    if (first < length) {
      requests.setSource(2 * slot + 1, ring.address(), ring.key());
      requests.addRead(2 * slot + 1, view.window(), first, length - first, true);
    }
    requests.post();
    fetches[slot] = view;
    return true;
  }

  /** Handles the completion of a work request, whose number is relative to the first id. */
  public void completed(int request) {
    RemoteRing view = fetches[request / 2];
    fetches[request / 2] = null;
    if (view != null) {
      closingViews -= view.isClosed() ? 1 : 0;
      view.readEnded();
    }
  }

  void closedWhileReading() {
    closingViews++;
  }

  /**
   * Whether a closed view's Read is still in flight. The link sends no data meanwhile, since that
   * could tell the node to withdraw the ring, and a Read with a stale key kills the queue pair.
   */
  public boolean holdsBackSends() {
    return closingViews > 0;
  }

  void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the RDMA link is closed");
    }
  }

  /** Called after the link's scope is closed, so that no window is freed before its queue pair. */
  public void close() {
    closed = true;
    for (int slot = 0; slot < FETCH_SLOTS; slot++) {
      completed(2 * slot);
    }
  }
}
