package io.weft.core.multiplex;

import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The client's end of a shared link, which opens the sublinks.
 *
 * <p>The sublinks' ring views use the link too, so one thread at a time may call this, its sublinks
 * and their views. All sublinks ring the link's own bell, and whoever answers it must poll them
 * all.
 */
public final class ClientMultiplexer extends Multiplexer {
  private final ByteBuffer staging = newStagingBuffer();
  private final ClientLink carrier;
  private final ClientSublink first;
  private int lastId;

  /** Takes ownership of a link, which has been attached to this bell. */
  public ClientMultiplexer(ClientLink link, Bell bell, SublinkBudget budget) {
    super(link, bell, budget);
    carrier = link;
    first = add(new ClientSublink(0));
  }

  /** The sublink that the hello has opened. */
  public ClientSublink first() {
    return first;
  }

  /**
   * Asks for a sublink to a partition, which the node refuses unless it serves that partition. The
   * answer arrives while any sublink is polled.
   */
  public ClientSublink open(int partition) {
    lock.lock();
    try {
      ClientSublink sublink = add(new ClientSublink(++lastId));
      send(SublinkFrame.OPEN, sublink.id, partition);
      if (end() != null) {
        sublink.onPeerClosed();
      }
      return sublink;
    } finally {
      lock.unlock();
    }
  }

  /** Whether it has a sublink that is open at both ends. */
  public boolean isInUse() {
    return anySublink(each -> each.isAccepted() && !each.isClosed() && !each.hasPeerClosed());
  }

  public boolean hasEnded() {
    return end() != null;
  }

  @Override
  ByteBuffer stagingBuffer() {
    return staging;
  }

  @Override
  void onOpen(int id, int partition) throws IOException {
    throw new IOException("the node has tried to open a sublink");
  }

  /** A client disarms all its sublinks at once. */
  @Override
  void onSublinkDisarmed() {
    link.disarm();
  }

  /** A sublink, which has the rings and direct paths of its link. */
  public final class ClientSublink extends Sublink implements ClientLink {
    private ClientSublink(int id) {
      super(ClientMultiplexer.this, id);
    }

    /** Whether the node has accepted it, and not closed it since. */
    public boolean isOpen() {
      return isAccepted() && !hasPeerClosed();
    }

    public boolean isRefused() {
      return hasPeerClosed();
    }

    @Override
    public RingView view(byte[] descriptor) throws IOException {
      return carrier.view(descriptor);
    }

    @Override
    public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
      return carrier.joinPath(descriptor, role);
    }

    @Override
    public PeerListener listenForPeers(byte[] terms, int count) throws IOException {
      return carrier.listenForPeers(terms, count);
    }

    @Override
    public ClientLink connectToPeer(byte[] offer) throws IOException {
      return carrier.connectToPeer(offer);
    }
  }
}
