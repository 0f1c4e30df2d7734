package io.weft.core.multiplex;

import io.weft.core.transport.Link;
import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One end of a shared link, which carries several {@link Sublink}s. It closes the link when the
 * last of them is closed.
 *
 * <p>It has no thread. Whoever polls a sublink reads the link, leaves the other sublinks' bytes
 * with them, and rings their bells. Each sublink has credit of its own, so there is always room for
 * those bytes, and a sublink that nobody reads holds up no other.
 *
 * <p>Any thread may call the public methods. The others, here and in the sublinks, need the lock.
 */
public abstract class Multiplexer {
  /** How often {@link #trim} is to be called. */
  public static final long TRIM_MILLIS = 5000;

  /** Bounds one poll, however much the peer sends for other sublinks. */
  private static final int MOST_READS = 16;

  /**
   * The link is closed if more bytes wait to be sent. For a peer that reads, at most one long frame
   * waits, and one short frame of each sublink.
   */
  private static final int MOST_UNSENT = 2 * SendQueue.LONGEST_DATA;

  private static final int MOST_UNSENT_EACH = ReceiveWindow.SMALLEST + 256;

  final ReentrantLock lock = new ReentrantLock();
  final SublinkBudget budget;
  final Link link;
  final Bell bell;

  /** The sublinks that either end has yet to close. */
  private final Map<Integer, Sublink> sublinks = new HashMap<>();

  private final ByteBuffer noRoom = ByteBuffer.allocate(0);
  private final ByteBuffer headerAlone = ByteBuffer.allocate(SublinkFrame.HEADER_BYTES);
  private final SendQueue unsent;

  private boolean isLinkArmed;
  private long batchesHeard;
  private long header;
  private int headerBytes;

  /** The bytes that are still to come of the current frame, which are dropped without a sublink. */
  private int dataLeft;

  private @Nullable Sublink receiver;

  /** Why nothing more arrives. The link is closed once this is set. */
  private @Nullable IOException end;

  /** Why nothing more can be sent. What the peer sent before may still arrive. */
  private @Nullable IOException sendFailure;

  /** Takes ownership of a link, whose own bell this is. */
  Multiplexer(Link link, Bell bell, SublinkBudget budget) {
    this.link = link;
    this.bell = bell;
    this.budget = budget;
    unsent = new SendQueue(link, budget);
  }

  static ByteBuffer newStagingBuffer() {
    return ByteBuffer.allocate(2 * SublinkFrame.HEADER_BYTES + SendQueue.LONGEST_DATA);
  }

  /** A {@link #newStagingBuffer}. It holds nothing between calls, so it serves both ways. */
  abstract ByteBuffer stagingBuffer();

  abstract void onOpen(int id, int partition) throws IOException;

  /** A sublink's thread is polling it, or has been woken to. */
  void onSublinkAwake() {}

  void onSublinkArmed() throws IOException {
    armLink();
  }

  void onSublinkDisarmed() {}

  final void armLink() throws IOException {
    isLinkArmed = true;
    link.arm(unsent.size() > 0);
  }

  final void disarmLink() {
    isLinkArmed = false;
    link.disarm();
  }

  final <C extends Sublink> C add(C sublink) {
    sublinks.put(sublink.id, sublink);
    return sublink;
  }

  final boolean has(int id) {
    return sublinks.containsKey(id);
  }

  final int countSublinks() {
    return sublinks.size();
  }

  final boolean anySublink(Predicate<Sublink> test) {
    return sublinks.values().stream().anyMatch(test);
  }

  final void wakeAll() {
    sublinks.values().forEach(Sublink::wake);
  }

  final @Nullable IOException end() {
    return end;
  }

  /**
   * Reads the link for all sublinks, and sends what waits.
   *
   * @return false if bytes may be left in the link. No bell rings for those, so poll again.
   */
  final boolean poll() {
    return poll(null, noRoom);
  }

  /** The same, but is done once some of one sublink's bytes have gone straight to a buffer. */
  final boolean poll(@Nullable Sublink reader, ByteBuffer into) {
    int start = into.position();
    int reads = 0;
    try {
      while (end == null && into.position() == start && reads < MOST_READS) {
        ByteBuffer arrived = stagingBuffer().clear();
        if (link.poll(arrived) == 0) {
          break;
        }
        reads++;
        batchesHeard++;
        sort(arrived.flip(), reader, into);
      }
    } catch (IOException e) {
      fail(e);
    } catch (OutOfMemoryError e) {
      failForMemory(e);
    }
    try {
      if (unsent.flush()) {
        sublinks.values().forEach(Sublink::wakeIfCanSend);
      }
    } catch (IOException e) {
      onSendFailed(e);
    }
    return reads < MOST_READS;
  }

  /** Some bytes are lost, which may have been any sublink's. */
  private void failForMemory(OutOfMemoryError cause) {
    fail(new IOException("the heap has no room for the link's bytes", cause));
  }

  /** A counter that rises whenever anything arrives. */
  final long batchesHeard() {
    return batchesHeard;
  }

  @SuppressWarnings("ReferenceEquality") // Sublinks have no other identity.
  private void sort(ByteBuffer arrived, @Nullable Sublink reader, ByteBuffer into)
      throws IOException {
    while (arrived.hasRemaining() && end == null) {
      if (dataLeft > 0) {
        int length = Math.min(dataLeft, arrived.remaining());
        int next = arrived.position() + length;
        dataLeft -= length;
        if (receiver != null) {
          receiver.onData(arrived, length, receiver == reader ? into : noRoom);
        }
        arrived.position(next);
      } else {
        header = (header << Byte.SIZE) | Byte.toUnsignedInt(arrived.get());
        headerBytes = (headerBytes + 1) % SublinkFrame.HEADER_BYTES;
        if (headerBytes == 0) {
          onHeader();
        }
      }
    }
  }

  private void onHeader() throws IOException {
    SublinkFrame kind = SublinkFrame.kindOf(header);
    int id = SublinkFrame.sublinkOf(header);
    int value = SublinkFrame.valueOf(header);
    Sublink sublink = sublinks.get(id);
    if (kind == SublinkFrame.DATA || kind == SublinkFrame.LAST_DATA) {
      dataLeft = value;
      receiver = sublink;
    }
    if (kind == SublinkFrame.OPEN) {
      onOpen(id, value);
    } else if (sublink != null) {
      sublink.onFrame(kind, value);
      forgetIfDone(sublink);
    }
  }

  final int longestData() {
    return unsent.longestData();
  }

  final void checkCanSend() throws IOException {
    IOException cause = end == null ? sendFailure : end;
    if (cause != null) {
      throw cause;
    }
  }

  /** See {@link SendQueue#send}. A failure shows in {@link #checkCanSend}. */
  final long send(ByteBuffer frame, boolean isLarge) {
    if (end != null || sendFailure != null) {
      return 0;
    }
    try {
      boolean wasEmpty = unsent.size() == 0;
      long ticket = unsent.send(frame, isLarge);
      if (unsent.size() > MOST_UNSENT + MOST_UNSENT_EACH * sublinks.size()) {
        fail(new IOException("the other end does not read its link"));
      } else if (isLinkArmed && wasEmpty && unsent.size() > 0) {
        // It must be armed again, this time for credit.
        bell.ring();
      }
      return ticket;
    } catch (IOException e) {
      onSendFailed(e);
    } catch (OutOfMemoryError e) {
      failForMemory(e);
    }
    return 0;
  }

  final void send(SublinkFrame kind, int id, int value) {
    send(headerAlone.clear().putLong(kind.header(id, value)).flip(), false);
  }

  final boolean hasSent(long ticket) {
    return unsent.hasSent(ticket);
  }

  private void onSendFailed(IOException cause) {
    sendFailure = cause;
    unsent.clear();
    wakeAll();
  }

  final void onSublinkClosed(Sublink sublink) {
    forgetIfDone(sublink);
    if (!anySublink(each -> !each.isClosed())) {
      fail(new IOException("the link is closed"));
    }
  }

  private void forgetIfDone(Sublink sublink) {
    if (sublink.isClosed() && sublink.hasPeerClosed()) {
      sublinks.remove(sublink.id);
    }
  }

  /** Closes the link. Each sublink ends once it has been read to its end. */
  public final void fail(IOException cause) {
    lock.lock();
    try {
      if (end == null) {
        end = cause;
        link.close();
        unsent.clear();
        sublinks.values().forEach(Sublink::onPeerClosed);
        onEnded();
      }
    } finally {
      lock.unlock();
    }
  }

  void onEnded() {}

  /**
   * Gives back the credit and the memory of the sublinks that have been idle since the last call.
   */
  public final void trim() {
    lock.lock();
    try {
      sublinks.values().forEach(Sublink::trim);
      unsent.trim();
    } finally {
      lock.unlock();
    }
  }
}
