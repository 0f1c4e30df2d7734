package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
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

  /** The send-queue entries that this can use. A view that finds none free waits. */
  public static final int MOST_REQUESTS = 16;

  /** The most that a view has in flight, and so pins. It is 10 µs at 100 Gb/s. */
  private static final int WINDOW = 128 * 1024;

  private final SharedDomain domain;
  private final ArmedBell armedBell;
  private final SendRequests requests;

  /** The view and the length of each Read in flight. Reads complete in order. */
  private final @Nullable RemoteRing[] views;

  private final int[] lengths;
  private int oldest;
  private int count;
  private volatile @Nullable NoticeReceiver notices;
  private volatile boolean closed;
  private int closingViews;

  /** Creates a reader with so many work requests, whose ids start at {@code firstId}. */
  public RingReader(
      SharedDomain domain, QueuePair pair, int depth, long firstId, ArmedBell armedBell) {
    this.domain = domain;
    this.armedBell = armedBell;
    requests = new SendRequests(pair, depth, firstId);
    views = new RemoteRing[depth];
    lengths = new int[depth];
  }

  /** Opens a view of a remote ring. Any thread may call, at any time; the call may block. */
  public RingView open(byte[] descriptor) throws IOException {
    RingDescriptor ring = RingDescriptor.decode(descriptor);
    checkOpen();
    return ResourceScope.build(
        scope -> {
          MemoryRegion window =
              domain.allocateReadTarget(scope, Math.min(WINDOW, ring.capacity()), Need.OPTIONAL);
          return new RemoteRing(
              this, scope, ring, window, ring.announced() ? listen(scope, ring) : null);
        });
  }

  private @Nullable SeriesListener listen(ResourceScope owner, RingDescriptor ring) {
    try {
      NoticeReceiver receiver = NoticeReceiver.retain(owner, domain.address(), ring);
      SeriesListener listener = receiver.listen(owner, ring, armedBell);
      notices = receiver;
      return listener;
    } catch (IOException e) {
      ProcessMetric.MULTICAST_FALLBACKS.add(1);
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

  boolean hasRoom() {
    return count < views.length;
  }

  /** Adds a Read, from an index in a view's ring to an offset in its window, to the next post. */
  void add(RemoteRing view, int index, int offset, int length) {
    int request = (oldest + count++) % views.length;
    views[request] = view;
    lengths[request] = length;
    requests.setSource(request, view.ring().address() + index, view.ring().key());
    requests.addRead(request, view.window(), offset, length, true);
  }

  void post() throws IOException {
    requests.post();
  }

  /** Handles the completion of the oldest Read. */
  public void completed() {
    RemoteRing view = views[oldest];
    if (view != null) {
      int length = lengths[oldest];
      views[oldest] = null;
      oldest = (oldest + 1) % views.length;
      count--;
      view.onRead(length);
    }
  }

  void onClosing() {
    closingViews++;
  }

  void onClosingEnded() {
    closingViews--;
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
    for (int i = 0; i < views.length; i++) {
      completed();
    }
  }
}
