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
 * One end of a shared link, which carries several {@link LinkChannel}s. It closes the link when the
 * last of them is closed.
 *
 * <p>It has no thread. Whoever polls a channel reads the link, leaves the other channels' bytes
 * with them, and rings their bells. Each channel has credit of its own, so there is always room for
 * those bytes, and a channel that nobody reads holds up no other.
 *
 * <p>Any thread may call the public methods. The others, here and in the channels, need the lock.
 */
public abstract class Multiplexer {
  /** How often {@link #trim} is to be called. */
  public static final long TRIM_MILLIS = 5000;

  /** Bounds one poll, however much the peer sends for other channels. */
  private static final int MOST_READS = 16;

  /** Far more frames than wait for a peer that reads: so many, and so many for each channel. */
  private static final int MOST_UNSENT = 512;

  private static final int MOST_UNSENT_EACH = 16;

  private static final Runnable NOTHING = () -> {};

  final ReentrantLock lock = new ReentrantLock();
  final ChannelBudget budget;
  final Link link;
  final Bell bell;

  /** The channels that either end has yet to close. */
  private final Map<Integer, LinkChannel> channels = new HashMap<>();

  private final ByteBuffer noRoom = ByteBuffer.allocate(0);
  private final SendQueue unsent;

  private long header;
  private int headerBytes;

  /** The bytes that are still to come of the current frame, which are dropped without a channel. */
  private int dataLeft;

  private @Nullable LinkChannel receiver;

  /** Why nothing more arrives. The link is closed once this is set. */
  private @Nullable IOException end;

  /** Why nothing more can be sent. What the peer sent before may still arrive. */
  private @Nullable IOException sendFailure;

  /** Takes ownership of a link, whose own bell this is. */
  Multiplexer(Link link, Bell bell, ChannelBudget budget) {
    this.link = link;
    this.bell = bell;
    this.budget = budget;
    unsent = new SendQueue(link, budget);
  }

  static ByteBuffer newStagingBuffer() {
    return ByteBuffer.allocate(2 * ChannelFrame.HEADER_BYTES + SendQueue.LONGEST_DATA);
  }

  /** A {@link #newStagingBuffer}. It holds nothing between calls, so it serves both ways. */
  abstract ByteBuffer stagingBuffer();

  abstract void onOpen(int id, int partition) throws IOException;

  /** A channel's thread is polling it, or has been woken to. */
  void onChannelAwake() {}

  void onChannelArmed() throws IOException {
    armLink();
  }

  void onChannelDisarmed() {}

  final void armLink() throws IOException {
    link.arm(unsent.size() > 0);
  }

  final <C extends LinkChannel> C add(C channel) {
    channels.put(channel.id, channel);
    return channel;
  }

  final boolean has(int id) {
    return channels.containsKey(id);
  }

  final int countChannels() {
    return channels.size();
  }

  final boolean anyChannel(Predicate<LinkChannel> test) {
    return channels.values().stream().anyMatch(test);
  }

  final void wakeAll() {
    channels.values().forEach(LinkChannel::wake);
  }

  final @Nullable IOException end() {
    return end;
  }

  /** Reads the link for all channels, and sends what waits. */
  final void poll() {
    poll(null, noRoom);
  }

  /** The same, but stops as soon as some of one channel's bytes have gone straight to a buffer. */
  final void poll(@Nullable LinkChannel reader, ByteBuffer into) {
    int start = into.position();
    try {
      for (int reads = 0; end == null && into.position() == start; reads++) {
        if (reads == MOST_READS) {
          bell.ring();
          break;
        }
        ByteBuffer arrived = stagingBuffer().clear();
        if (link.poll(arrived) == 0) {
          break;
        }
        sort(arrived.flip(), reader, into);
      }
    } catch (IOException e) {
      fail(e);
    }
    try {
      unsent.flush();
    } catch (IOException e) {
      onSendFailed(e);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Channels have no other identity.
  private void sort(ByteBuffer arrived, @Nullable LinkChannel reader, ByteBuffer into)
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
        headerBytes = (headerBytes + 1) % ChannelFrame.HEADER_BYTES;
        if (headerBytes == 0) {
          onHeader();
        }
      }
    }
  }

  private void onHeader() throws IOException {
    ChannelFrame kind = ChannelFrame.kindOf(header);
    int id = ChannelFrame.channelOf(header);
    int value = ChannelFrame.valueOf(header);
    LinkChannel channel = channels.get(id);
    if (kind == ChannelFrame.DATA || kind == ChannelFrame.LAST_DATA) {
      dataLeft = value;
      receiver = channel;
    }
    if (kind == ChannelFrame.OPEN) {
      onOpen(id, value);
    } else if (channel != null) {
      channel.onFrame(kind, value);
      forgetIfDone(channel);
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
  final boolean send(ByteBuffer frame, boolean isLarge, Runnable onSent) {
    try {
      if (end != null || sendFailure != null || unsent.send(frame, isLarge, onSent)) {
        return true;
      }
    } catch (IOException e) {
      onSendFailed(e);
      return true;
    }
    if (unsent.size() == 1) {
      // The link may be armed, but not for credit.
      bell.ring();
    } else if (unsent.size() > MOST_UNSENT + MOST_UNSENT_EACH * channels.size()) {
      fail(new IOException("the other end does not read its link"));
    }
    return false;
  }

  final void send(ChannelFrame kind, int id, int value) {
    send(kind.alone(id, value), false, NOTHING);
  }

  private void onSendFailed(IOException cause) {
    sendFailure = cause;
    unsent.clear();
    wakeAll();
  }

  final void onChannelClosed(LinkChannel channel) {
    forgetIfDone(channel);
    if (!anyChannel(each -> !each.isClosed())) {
      fail(new IOException("the link is closed"));
    }
  }

  private void forgetIfDone(LinkChannel channel) {
    if (channel.isClosed() && channel.hasPeerClosed()) {
      channels.remove(channel.id);
    }
  }

  /** Closes the link. Each channel ends once it has been read to its end. */
  public final void fail(IOException cause) {
    lock.lock();
    try {
      if (end == null) {
        end = cause;
        link.close();
        unsent.clear();
        channels.values().forEach(LinkChannel::onPeerClosed);
        onEnded();
      }
    } finally {
      lock.unlock();
    }
  }

  void onEnded() {}

  /**
   * Gives back the credit and the memory of the channels that have been idle since the last call.
   */
  public final void trim() {
    lock.lock();
    try {
      channels.values().forEach(LinkChannel::trim);
    } finally {
      lock.unlock();
    }
  }
}
