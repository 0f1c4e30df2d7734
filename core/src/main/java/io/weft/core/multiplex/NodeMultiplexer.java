package io.weft.core.multiplex;

import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PathSource;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's end of a shared link, whose sublinks belong to the threads of different partitions.
 * Some further thread must answer the link's own bell with {@link #tend}, so that a partition that
 * sleeps is woken whatever the others do.
 */
public final class NodeMultiplexer extends Multiplexer {
  /** Enough for each partition to have one that is open and one that is closing. */
  private static final int MOST_SUBLINKS = 1024;

  /** How long a client may take to close a sublink that the node has closed. */
  private static final long CLOSING_MILLIS = 500;

  /** A node has many links, and few threads that poll them. */
  private static final ThreadLocal<ByteBuffer> STAGING =
      ThreadLocal.withInitial(Multiplexer::newStagingBuffer);

  /** Where a link's sublinks lead. Any thread may call, and neither method may block. */
  public interface Owner {
    /** Returns whoever takes a partition's sublinks, or null if it is not served here. */
    @Nullable Consumer<NodeLink> takerFor(int partition);

    /** Runs once, when the link has been closed. */
    void onEnded();
  }

  private final NodeLink carrier;
  private final Owner owner;
  private volatile boolean hasMoved;

  /** Whether a sublink's thread has been awake since the link was last armed or tended. */
  private boolean isPolled;

  /** Takes ownership of a link that has no bell yet. */
  public NodeMultiplexer(NodeLink link, Bell bell, SublinkBudget budget, Owner owner) {
    super(link, bell, budget);
    carrier = link;
    this.owner = owner;
    link.onMoved(
        () -> {
          hasMoved = true;
          wakeAll();
        });
  }

  /** Makes the sublink that the hello has opened. Call it once, before all else. */
  public NodeLink openFirst() {
    return add(new NodeSublink(0));
  }

  /** Attaches the link to its bell, and rings that. If this fails, the sublinks find it dead. */
  public void attach() {
    lock.lock();
    try {
      link.attach(bell);
      bell.ring();
    } catch (IOException e) {
      fail(e);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Reads the link, and arms it unless a partition's thread is polling it anyway.
   *
   * @return false if it is not armed, and so must be tended again soon, in case that thread stalls
   */
  public boolean tend() {
    lock.lock();
    try {
      poll();
      if (!isPolled && end() == null) {
        armLink();
        poll();
      }
      if (isPolled && end() == null) {
        isPolled = false;
        link.disarm();
        return false;
      }
    } catch (IOException e) {
      fail(e);
    } finally {
      lock.unlock();
    }
    return true;
  }

  @Override
  ByteBuffer stagingBuffer() {
    return STAGING.get();
  }

  @Override
  void onOpen(int id, int partition) throws IOException {
    if (has(id) || countSublinks() == MOST_SUBLINKS) {
      throw new IOException("the client has opened a sublink twice, or too many");
    }
    Consumer<NodeLink> taker = owner.takerFor(partition);
    if (taker == null) {
      send(SublinkFrame.CLOSE, id, 0);
    } else {
      NodeSublink sublink = add(new NodeSublink(id));
      send(SublinkFrame.ACCEPT, id, 0);
      taker.accept(sublink);
    }
  }

  @Override
  void onSublinkAwake() {
    isPolled = true;
  }

  @Override
  void onSublinkArmed() throws IOException {
    isPolled = false;
    armLink();
  }

  @Override
  void onEnded() {
    owner.onEnded();
  }

  private final class NodeSublink extends Sublink implements NodeLink {
    private final CountDownLatch closedByClient = new CountDownLatch(1);
    private volatile @Nullable Deadline closing;
    private Runnable onMoved = () -> {};

    /** Another thread may move the link at any time, but this one learns of it only in a poll. */
    private boolean knowsOfMove;

    NodeSublink(int id) {
      super(NodeMultiplexer.this, id);
    }

    @Override
    public void onMoved(Runnable listener) {
      onMoved = listener;
    }

    @Override
    public int poll(ByteBuffer into) throws IOException {
      int count = super.poll(into);
      if (hasMoved && !knowsOfMove) {
        knowsOfMove = true;
        onMoved.run();
      }
      return count;
    }

    @Override
    public @Nullable RingShare share(Ring ring) throws IOException {
      RingShare share = carrier.share(ring);
      return share != null && share.isPinned() ? new PinnedShare(share, this) : share;
    }

    @Override
    public int heapBytes() {
      return HEAP_BYTES;
    }

    @Override
    public boolean canShare() {
      return carrier.canShare();
    }

    @Override
    public @Nullable PathSource pathSource() {
      return carrier.pathSource();
    }

    @Override
    public @Nullable Introducer introducer() {
      return carrier.introducer();
    }

    @Override
    void onPeerClosed() {
      super.onPeerClosed();
      closedByClient.countDown();
    }

    @Override
    public void close() {
      if (closing == null) {
        closing = Deadline.afterMillis(CLOSING_MILLIS);
      }
      super.close();
    }

    /** If the node has closed this sublink, waits briefly for the client to do the same. */
    @SuppressWarnings("CheckReturnValue") // A client that is late loses its link, and reconnects.
    void awaitClosing() {
      Deadline deadline = closing;
      try {
        if (deadline != null) {
          closedByClient.await(deadline.remainingMillis(), TimeUnit.MILLISECONDS);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * A ring that the client reads by RDMA. A Read after its end would break the link for all
   * sublinks, so it outlasts its own sublink until the client has closed that too.
   */
  private record PinnedShare(RingShare share, NodeSublink sublink) implements RingShare {
    @Override
    public byte[] descriptor() {
      return share.descriptor();
    }

    @Override
    public @Nullable Announcer announcer() {
      return share.announcer();
    }

    @Override
    public boolean isPinned() {
      return true;
    }

    @Override
    public void close() {
      sublink.awaitClosing();
      share.close();
    }
  }
}
