package io.weft.core.transport;

import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A stream of bytes that begins on one link and can move, once, to another. Its user sees the same
 * stream throughout, so nothing above it has to be restored.
 *
 * <p>An end's first eight bytes on the new link are its <em>offset</em>: how many bytes it has sent
 * on the old one. Its peer reads that many from the old link, and the rest from the new.
 *
 * <ol>
 *   <li>The client sends its offset, and from then on sends on the new link.
 *   <li>The node reads the old link up to that offset. Then it sends its own, and from then on
 *       sends on the new link.
 *   <li>The client reads the old link up to the node's offset. Both ends have now read all of the
 *       old link, so the client closes it.
 * </ol>
 *
 * <p>Until the first step a new link that fails is merely dropped. Threads call as {@link Link}
 * says, unless a method allows more.
 *
 * @param <L> the client's or the node's end
 */
public abstract class MovableLink<L extends Link> implements Link {
  private final ByteBuffer ownOffset = ByteBuffer.allocate(Long.BYTES).limit(0);
  private final ByteBuffer peerOffset = ByteBuffer.allocate(Long.BYTES);

  /** The link that this end sends on. */
  private volatile L current;

  /** During a move, the link that this end does not send on. */
  private @Nullable L other;

  /** A new link that the next poll is to take. */
  private final AtomicReference<@Nullable L> arrival = new AtomicReference<>();

  private volatile @Nullable Bell bell;
  private volatile boolean switched;
  private volatile boolean closed;
  private Runnable onMoved = () -> {};

  /** With {@link #received}, it is the position in the old link until the move. */
  private long sent;

  private long received;

  MovableLink(L first) {
    current = first;
  }

  /** Sets what runs inside the {@link #poll} in which this end has read all of the old link. */
  public final void onMoved(Runnable listener) {
    onMoved = listener;
  }

  /** False once it has begun to send on a new link, or is closed. Any thread may call. */
  public final boolean canMove() {
    return !switched && !closed;
  }

  /**
   * Takes ownership of a new link that has no bell yet, and moves to it in the polls that follow.
   * Any thread may call.
   */
  public final void moveTo(L next) {
    Quietly.close(arrival.getAndSet(next));
    if (closed) {
      Quietly.close(arrival.getAndSet(null));
    }
    ring();
  }

  /** Decides what to do with a new link, which is now the other one. */
  abstract void onArrival(L next) throws IOException;

  /** Polls while there are two links. */
  abstract int pollBoth(L otherLink, ByteBuffer into) throws IOException;

  @Override
  public final String scheme() {
    return current.scheme();
  }

  @Override
  public final void attach(Bell own) throws IOException {
    current.attach(own);
    bell = own;
  }

  @Override
  public final int offer(ByteBuffer bytes) throws IOException {
    return sendOffset() ? countSent(current.offer(bytes)) : 0;
  }

  @Override
  public final int offerLarge(ByteBuffer bytes) throws IOException {
    return sendOffset() ? countSent(current.offerLarge(bytes)) : 0;
  }

  @Override
  public final boolean offersCheaply() {
    return current.offersCheaply();
  }

  private int countSent(int count) {
    sent += count;
    return count;
  }

  @Override
  public final int poll(ByteBuffer into) throws IOException {
    if (arrival.get() != null) {
      takeArrival();
    }
    return other == null ? read(current, into) : pollBoth(other, into);
  }

  private void takeArrival() {
    L next = arrival.getAndSet(null);
    if (next == null || switched || hasPeerOffset()) {
      Quietly.close(next);
      return;
    }
    closeOther();
    peerOffset.clear();
    other = next;
    try {
      next.attach(Objects.requireNonNull(bell));
      onArrival(next);
    } catch (IOException diedUnused) {
      closeOther();
    }
    // A thread that is asleep, or about to be, has not armed the new link.
    ring();
  }

  final L current() {
    return current;
  }

  final boolean hasSwitched() {
    return switched;
  }

  /** Sends on the new link from now on, beginning with this end's offset. */
  final void switchTo(L next) {
    other = current;
    current = next;
    switched = true;
    ownOffset.clear().putLong(sent).flip();
    // A thread that waits for the old link's credit must try the new link.
    ring();
  }

  /** Returns false while some of this end's offset waits for credit. */
  final boolean sendOffset() throws IOException {
    while (ownOffset.hasRemaining()) {
      if (current.offer(ownOffset) == 0) {
        return false;
      }
    }
    return true;
  }

  /** Polls the new link even once the offset is whole, since its credit arrives only in a poll. */
  final void readPeerOffset(L next) throws IOException {
    int count;
    do {
      count = next.poll(peerOffset);
    } while (count > 0 && peerOffset.hasRemaining());
  }

  final boolean hasPeerOffset() {
    return !peerOffset.hasRemaining();
  }

  final int read(L link, ByteBuffer into) throws IOException {
    int count = link.poll(into);
    received += count;
    return count;
  }

  /** Whether all that the peer has sent on the old link has been read. */
  final boolean hasReadOldLink() throws IOException {
    if (!hasPeerOffset()) {
      return false;
    } else if (received > peerOffset.getLong(0)) {
      throw new IOException("the other end sent more on the old link than it declared on the new");
    }
    return received == peerOffset.getLong(0);
  }

  final void reportMove() {
    onMoved.run();
  }

  final void closeOther() {
    Quietly.close(other);
    other = null;
  }

  private void ring() {
    Bell own = bell;
    if (own != null) {
      own.ring();
    }
  }

  @Override
  public final void arm(boolean forCredit) throws IOException {
    current.arm(forCredit || ownOffset.hasRemaining());
    armOther();
  }

  @Override
  public final void armForCredit() throws IOException {
    current.armForCredit();
    armOther();
  }

  private void armOther() {
    try {
      if (other != null) {
        other.arm(false);
      }
    } catch (IOException dead) {
      // The poll that follows fails too, and knows whether that matters.
      ring();
    }
  }

  @Override
  public final void disarm() {
    current.disarm();
    if (other != null) {
      other.disarm();
    }
  }

  @Override
  public void close() {
    closed = true;
    current.close();
    closeOther();
    Quietly.close(arrival.getAndSet(null));
  }
}
