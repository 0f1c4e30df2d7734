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
 * The Reads and notices of one client link's views, which share the link's queue pair. Used like
 * the link, except where a method says otherwise.
 */
public final class RingReader {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  /** How many views can have a Read in flight; the others wait for a turn. */
  private static final int TURNS = 8;

  /** What this needs of the send queue: a turn takes two Reads at the ring's wrap. */
  public static final int REQUESTS = 2 * TURNS;

  /** The most that one turn fetches, and so what a view pins. */
  private static final int WINDOW = 128 * 1024;

  private final SharedDomain domain;
  private final ArmedBell alarm;
  private final SendRequests requests;
  private final @Nullable RemoteRing[] turns = new RemoteRing[TURNS];
  private volatile @Nullable NoticeReceiver notices;
  private volatile boolean closed;
  private int closingViews;

  /** Its requests' ids start at {@code firstId}. */
  public RingReader(SharedDomain domain, QueuePair pair, int firstId, ArmedBell alarm) {
    this.domain = domain;
    this.alarm = alarm;
    requests = new SendRequests(pair, REQUESTS, firstId);
  }

  /** Any thread may call, at any time, and may be blocked. */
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

  private NoticeReceiver.@Nullable Ear listen(ResourceScope owner, RingDescriptor ring) {
    try {
      NoticeReceiver.Ear ear = NoticeReceiver.listen(owner, domain.address(), ring, alarm);
      notices = ear.receiver;
      ear.receiver.arm(); // The link may be asleep already.
      return ear;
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

  /** Starts to fetch ring bytes into a view's window; false if it must wait for a turn. */
  boolean start(RemoteRing view, long position, int length) throws IOException {
    int turn = 0;
    while (turns[turn] != null) {
      if (++turn == TURNS) {
        return false;
      }
    }
    RingDescriptor ring = view.ring();
    int index = (int) position & (ring.capacity() - 1);
    int first = Math.min(length, ring.capacity() - index);
    requests.setSource(2 * turn, ring.address() + index, ring.key());
    requests.addRead(2 * turn, view.window(), 0, first, first == length);
    if (first < length) {
      requests.setSource(2 * turn + 1, ring.address(), ring.key());
      requests.addRead(2 * turn + 1, view.window(), first, length - first, true);
    }
    requests.post();
    turns[turn] = view;
    return true;
  }

  /** Takes the completion of a request, counted from the first id. */
  public void completed(int request) {
    RemoteRing view = turns[request / 2];
    turns[request / 2] = null;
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
    for (int turn = 0; turn < TURNS; turn++) {
      completed(2 * turn);
    }
  }
}
