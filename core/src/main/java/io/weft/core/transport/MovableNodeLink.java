package io.weft.core.transport;

import io.weft.core.ring.Ring;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The node's end of a {@link MovableLink}, which follows the client. */
public final class MovableNodeLink extends MovableLink<NodeLink> implements NodeLink {
  private final Runnable onClose;

  /** {@code onClose} runs at each call of {@link #close}. */
  public MovableNodeLink(NodeLink first, Runnable onClose) {
    super(first);
    this.onClose = onClose;
  }

  /** Only waits, since the client may have given up on this link at the end of its hello. */
  @Override
  void onArrival(NodeLink next) {}

  @Override
  int pollBoth(NodeLink otherLink, ByteBuffer into) throws IOException {
    if (!hasSwitched()) {
      return pollBeforeSwitch(otherLink, into);
    }
    closeOnceClientHas(otherLink);
    sendOffset();
    return current().poll(into);
  }

  private int pollBeforeSwitch(NodeLink next, ByteBuffer into) throws IOException {
    try {
      readPeerOffset(next);
    } catch (IOException e) {
      if (hasPeerOffset()) {
        throw e;
      }
      // If the client has switched after all, it sees this link fail, and closes the old one too.
      closeOther();
    }
    int count = hasReadOldLink() ? 0 : read(current(), into);
    if (!hasReadOldLink()) {
      return count;
    }
    switchTo(next);
    sendOffset();
    reportMove();
    return count > 0 ? count : next.poll(into);
  }

  /** Closing first could lose bytes that the old link still holds, and that leave in its polls. */
  private void closeOnceClientHas(NodeLink old) {
    try {
      if (old.poll(ByteBuffer.allocate(1)) > 0) {
        closeOther();
      }
    } catch (IOException closedByClient) {
      closeOther();
    }
  }

  @Override
  public @Nullable RingShare share(Ring ring) throws IOException {
    return current().share(ring);
  }

  @Override
  public int heapBytes() {
    return current().heapBytes();
  }

  @Override
  public boolean canShare() {
    return current().canShare();
  }

  @Override
  public @Nullable PathSource pathSource() {
    return current().pathSource();
  }

  @Override
  public @Nullable Introducer introducer() {
    return current().introducer();
  }

  @Override
  public void close() {
    super.close();
    onClose.run();
  }
}
