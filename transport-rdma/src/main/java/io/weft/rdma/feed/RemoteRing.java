package io.weft.rdma.feed;

import io.weft.core.transport.RingView;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A view of a ring in another process's memory, with at most one fetch in flight. */
final class RemoteRing implements RingView {
  private final RingReader reader;
  private final ResourceScope scope;
  private final RingDescriptor ring;
  private final MemoryRegion window;
  private final NoticeReceiver.@Nullable SeriesListener listener;
  private boolean reading;
  private boolean closed;

  /**
   * The range of the log that the window holds or is being filled with. The length is 0 if the
   * contents are of no use.
   */
  private long windowPosition;

  private int windowLength;

  RemoteRing(
      RingReader reader,
      ResourceScope scope,
      RingDescriptor ring,
      MemoryRegion window,
      NoticeReceiver.@Nullable SeriesListener listener) {
    this.reader = reader;
    this.scope = scope;
    this.ring = ring;
    this.window = window;
    this.listener = listener;
  }

  RingDescriptor ring() {
    return ring;
  }

  MemoryRegion window() {
    return window;
  }

  @Override
  public long head() {
    return listener == null ? 0 : listener.head.get();
  }

  @Override
  public void forgetHead() {
    if (listener != null) {
      listener.head.set(0);
    }
  }

  @Override
  public boolean hearsNotices() {
    return listener != null && !listener.receiver.hasEnded();
  }

  @Override
  public long noticesHeard() {
    return listener == null ? -1 : listener.tally.heard();
  }

  @Override
  public long noticesLost() {
    return listener == null ? 0 : listener.tally.lost();
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    reader.checkOpen();
    if (closed) {
      throw new IOException("the view is closed");
    }
    if (position != windowPosition) {
      windowLength = 0;
    }
    if (reading || !into.hasRemaining()) {
      return 0;
    }
    if (windowLength > 0) {
      int length = Math.min(windowLength, into.remaining());
      into.put(into.position(), window.buffer(), 0, length).position(into.position() + length);
      windowLength = 0;
      return length;
    }
    int length = Math.min(into.remaining(), window.buffer().capacity());
    if (reader.start(this, position, length)) {
      reading = true;
      windowPosition = position;
      windowLength = length;
    }
    return 0;
  }

  void readEnded() {
    reading = false;
    if (closed) {
      scope.close();
    }
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (reading) {
      reader.closedWhileReading();
    } else {
      scope.close();
    }
  }
}
