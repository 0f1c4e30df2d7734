package io.weft.core.transport;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The client's end of a {@link MovableLink}, which begins a move and closes the old link. */
public final class MovableClientLink extends MovableLink<ClientLink> implements ClientLink {
  public MovableClientLink(ClientLink first) {
    super(first);
  }

  @Override
  void onArrival(ClientLink next) throws IOException {
    // This fails if the link has died since the hello, when staying still costs nothing.
    readPeerOffset(next);
    switchTo(next);
  }

  @Override
  int pollBoth(ClientLink old, ByteBuffer into) throws IOException {
    int count = hasReadOldLink() ? 0 : read(old, into);
    try {
      readPeerOffset(current());
      sendOffset();
    } catch (IOException e) {
      // The node's last bytes may say why it has closed both links. A later poll fails again.
      if (count == 0) {
        throw e;
      }
    }
    if (!hasReadOldLink()) {
      return count;
    }
    closeOther();
    reportMove();
    return count > 0 ? count : current().poll(into);
  }

  @Override
  public long signsOfProcess() {
    return current().signsOfProcess();
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    return current().view(descriptor);
  }

  @Override
  public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
    return current().joinPath(descriptor, role);
  }

  @Override
  public PeerListener listenForPeers(byte[] terms, int count) throws IOException {
    return current().listenForPeers(terms, count);
  }

  @Override
  public ClientLink connectToPeer(byte[] offer) throws IOException {
    return current().connectToPeer(offer);
  }
}
