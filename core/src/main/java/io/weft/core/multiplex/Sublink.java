package io.weft.core.multiplex;

import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A link that is carried by a shared one. Its user calls as {@link Link} says, and need not know of
 * the threads that use the other sublinks.
 */
public abstract class Sublink implements Link {
  /** The most heap that it takes outside the {@link SublinkBudget}: a window, and a frame. */
  static final int HEAP_BYTES = 2 * ReceiveWindow.SMALLEST;

  final int id;

  private final Multiplexer shared;
  private final ReentrantLock lock;
  private final ReceiveWindow window;
  private final ByteQueue unread = new ByteQueue();
  private Bell bell;
  private int credit = ReceiveWindow.SMALLEST;
  private long sentSinceTrim;

  /**
   * The ticket of its last frame of data. It sends no other until the link has taken that, so all
   * sublinks get their turns on a full link.
   */
  private long lastFrame;

  private boolean wasRefused;

  /** Read without the lock only by the sublink's user, who alone sets it to true. */
  private volatile boolean isArmed;

  private boolean wantsData;
  private boolean wantsCredit;
  private boolean isAccepted;
  private boolean hasPeerClosed;
  private boolean isClosed;

  Sublink(Multiplexer shared, int id) {
    this.shared = shared;
    this.id = id;
    lock = shared.lock;
    bell = shared.bell;
    window = new ReceiveWindow(shared.budget, System::nanoTime);
    isAccepted = id == 0;
  }

  @Override
  public final String scheme() {
    return shared.link.scheme();
  }

  @Override
  public final void attach(Bell own) throws IOException {
    lock.lock();
    try {
      checkOpen();
      bell = own;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final int offer(ByteBuffer bytes) throws IOException {
    return offer(bytes, false);
  }

  @Override
  public final int offerLarge(ByteBuffer bytes) throws IOException {
    return offer(bytes, true);
  }

  private int offer(ByteBuffer bytes, boolean isLarge) throws IOException {
    lock.lock();
    try {
      checkOpen();
      shared.checkCanSend();
      if (hasPeerClosed) {
        throw peerClosed();
      }
      int start = bytes.position();
      while (bytes.hasRemaining() && canSend()) {
        sendFrame(bytes, isLarge);
        shared.checkCanSend();
      }
      wasRefused = bytes.hasRemaining();
      return bytes.position() - start;
    } finally {
      lock.unlock();
    }
  }

  private boolean canSend() {
    return credit > 0 && shared.hasSent(lastFrame);
  }

  private void sendFrame(ByteBuffer bytes, boolean isLarge) {
    int length = Math.min(bytes.remaining(), Math.min(credit, shared.longestData()));
    credit -= length;
    sentSinceTrim += length;
    ByteBuffer frame = shared.stagingBuffer().clear();
    if (window.isCreditWelcome()) {
      frame.putLong(SublinkFrame.CREDIT.header(id, window.grant()));
    }
    frame.putLong((credit == 0 ? SublinkFrame.LAST_DATA : SublinkFrame.DATA).header(id, length));
    transfer(bytes, frame, length);
    lastFrame = shared.send(frame.flip(), isLarge);
  }

  private static void transfer(ByteBuffer from, ByteBuffer to, int length) {
    to.put(to.position(), from, from.position(), length).position(to.position() + length);
    from.position(from.position() + length);
  }

  final void wakeIfCanSend() {
    if (wantsCredit && canSend()) {
      wake();
    }
  }

  @Override
  public int poll(ByteBuffer into) throws IOException {
    if (isArmed) {
      lock.lock();
    } else if (lock.hasQueuedThreads() || !lock.tryLock()) {
      // The caller will poll again before it sleeps, and must not keep a sender from the lock.
      return 0;
    }
    try {
      checkOpen();
      return read(into);
    } finally {
      lock.unlock();
    }
  }

  private int read(ByteBuffer into) throws IOException {
    if (!isArmed) {
      shared.onSublinkAwake();
    }
    int start = into.position();
    if (unread.moveTo(into) == 0 && !shared.poll(this, into)) {
      shared.bell.ring();
    }
    int count = into.position() - start;
    if (count > 0) {
      window.onRead(count);
      unread.trimTo(window.size());
      grantIfDue();
    } else if (hasPeerClosed && unread.isEmpty()) {
      IOException end = shared.end();
      throw end == null ? peerClosed() : end;
    }
    return count;
  }

  private void grantIfDue() {
    if (window.isCreditDue() && !hasPeerClosed) {
      shared.send(SublinkFrame.CREDIT, id, window.grant());
    }
  }

  /**
   * Takes the next bytes of a frame. As many as fit go straight {@code into} the reader's buffer.
   */
  final void onData(ByteBuffer arrived, int length, ByteBuffer into) {
    if (isClosed) {
      return;
    }
    int direct = Math.min(length, into.remaining());
    transfer(arrived, into, direct);
    if (direct < length) {
      unread.add(arrived, length - direct, window.size());
      if (wantsData) {
        wake();
      }
    }
  }

  final void onFrame(SublinkFrame kind, int value) throws IOException {
    if (kind == SublinkFrame.CLOSE) {
      onPeerClosed();
    } else if (isClosed) {
      return;
    } else if (kind == SublinkFrame.ACCEPT) {
      isAccepted = true;
    } else if (kind == SublinkFrame.CREDIT) {
      onCredit(value);
    } else if (kind == SublinkFrame.UNUSED_CREDIT) {
      window.onUnused(value);
      unread.trimTo(0);
      grantIfDue();
    } else {
      window.onArrival(value, kind == SublinkFrame.LAST_DATA);
    }
  }

  private void onCredit(int bytes) throws IOException {
    if (bytes > ReceiveWindow.LARGEST - credit) {
      throw new IOException("the other end has given a sublink more credit than any window has");
    }
    credit += bytes;
    wakeIfCanSend();
  }

  /** The peer has closed this sublink, or the link has ended. */
  void onPeerClosed() {
    hasPeerClosed = true;
    wake();
  }

  /** Rings the bell if it is armed. */
  final void wake() {
    if (isArmed) {
      isArmed = false;
      shared.onSublinkAwake();
      bell.ring();
    }
  }

  final void trim() {
    if (sentSinceTrim < ReceiveWindow.SMALLEST && credit > ReceiveWindow.SMALLEST && !isClosed) {
      shared.send(SublinkFrame.UNUSED_CREDIT, id, credit - ReceiveWindow.SMALLEST);
      credit = ReceiveWindow.SMALLEST;
    }
    sentSinceTrim = 0;
    unread.trimTo(0);
  }

  @Override
  public final void arm(boolean forCredit) throws IOException {
    arm(true, forCredit);
  }

  @Override
  public final void armForCredit() throws IOException {
    arm(false, true);
  }

  private void arm(boolean forData, boolean forCredit) throws IOException {
    lock.lock();
    try {
      checkOpen();
      isArmed = true;
      wantsData = forData;
      wantsCredit = forCredit;
      armShared();
      // The caller's last poll would not show credit that has come since the refusal.
      if (wasRefused && forCredit && canSend()) {
        wasRefused = false;
        wake();
      }
    } finally {
      lock.unlock();
    }
  }

  private void armShared() {
    try {
      if (shared.end() == null) {
        shared.onSublinkArmed();
      }
    } catch (IOException e) {
      shared.fail(e);
    }
  }

  @Override
  public final void disarm() {
    lock.lock();
    try {
      isArmed = false;
      shared.onSublinkDisarmed();
    } finally {
      lock.unlock();
    }
  }

  final boolean isAccepted() {
    return isAccepted;
  }

  final boolean hasPeerClosed() {
    return hasPeerClosed;
  }

  final boolean isClosed() {
    return isClosed;
  }

  private void checkOpen() throws IOException {
    if (isClosed) {
      throw new IOException("the link is closed");
    }
  }

  private static EOFException peerClosed() {
    return new EOFException("the other end closed the connection");
  }

  @Override
  public void close() {
    lock.lock();
    try {
      if (!isClosed) {
        isClosed = true;
        isArmed = false;
        unread.clear();
        window.close();
        shared.send(SublinkFrame.CLOSE, id, 0);
        shared.onSublinkClosed(this);
      }
    } finally {
      lock.unlock();
    }
  }
}
