package io.weft.core.protocol;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Buffers outgoing frames until a link takes them. Its owner must limit how much is buffered. Not
 * thread-safe.
 *
 * <p>A large message is not copied into the buffer. It waits in a queue, and each flush sends one
 * fragment of it straight from its array, so that other frames pass in between.
 */
public final class FrameWriter {
  /** The smallest message that may be sent in fragments. */
  public static final int MIN_LARGE_MESSAGE = 8 * 1024;

  private static final int SMALL = 4096;
  private static final int FRAGMENT = 256 * 1024;

  private final Encoder out = new Encoder(SMALL);
  private final ArrayDeque<LargeMessage> largeMessages = new ArrayDeque<>();

  /** These follow the buffer's own frames, of which there are none while any are here. */
  private final BorrowedFrames borrowed = new BorrowedFrames();

  private ByteBuffer view = ByteBuffer.wrap(out.array());
  private int sent;
  private int complete;
  private boolean used;
  private long largeMessageBytes;

  /**
   * The buffer offset at which the current fragment's bytes belong in the stream, or -1 if no
   * fragment is being sent.
   */
  private int fragmentAt = -1;

  /** Frames before this offset are sent with {@link Link#offerLarge}. */
  private int largeUntil;

  /**
   * A large message, or one part of it. The position and limit of {@code fragment} bound the
   * fragment that is being sent.
   */
  private record LargeMessage(ByteBuffer fragment, Runnable onSent) {}

  /** Starts a frame, dropping one that was begun and not ended. */
  public Encoder begin(FrameKind kind) {
    return begin(atEnd(), kind);
  }

  /** Starts a frame at the end of any encoder. */
  static Encoder begin(Encoder encoder, FrameKind kind) {
    int at = encoder.reserve(Integer.BYTES + 1) + Integer.BYTES;
    encoder.array()[at] = (byte) kind.code();
    return encoder;
  }

  /** The buffer, with every pending frame in it and nothing after them. */
  private Encoder atEnd() {
    out.truncate(complete);
    if (borrowed.size() > 0) {
      borrowed.moveTo(out);
      complete = out.size();
    }
    return out;
  }

  public void end() {
    end(out, complete);
    complete = out.size();
  }

  /** Ends the frame that was begun at an offset of any encoder. */
  public static void end(Encoder encoder, int start) {
    Bytes.putInt(encoder.array(), start, encoder.size() - start - Integer.BYTES);
  }

  /**
   * Adds whole frames from a buffer, whose position and limit this takes over, and which must start
   * with none remaining. Unless other frames come between, the link gets them from there, so they
   * must not change until they are sent or discarded.
   */
  public void borrow(ByteBuffer buffer, int from, int to) {
    if (sent < complete || !largeMessages.isEmpty() || !borrowed.tryAdd(buffer, from, to)) {
      int offset = atEnd().reserve(to - from);
      buffer.limit(to).position(from).get(out.array(), offset, to - from);
      complete = out.size();
    }
  }

  /**
   * Ends a {@code LARGE_MESSAGE} frame, whose message must not change until {@code onSent} has run.
   */
  public void endLargeMessage(ByteBuffer message, Runnable onSent) {
    end();
    addLargeMessage(message, onSent);
  }

  /** The same, for a message in two parts. */
  public void endLargeMessage(ByteBuffer head, ByteBuffer body, Runnable onSent) {
    endLargeMessage(head, () -> {});
    addLargeMessage(body, onSent);
  }

  private void addLargeMessage(ByteBuffer part, Runnable onSent) {
    largeMessages.add(new LargeMessage(part.slice().limit(0), onSent));
    largeMessageBytes += part.remaining();
  }

  /**
   * Has the frames so far sent with {@link Link#offerLarge}, because they hold part of something
   * large.
   */
  public void markLarge() {
    largeUntil = complete;
  }

  /** Bytes of whole frames that the link has not taken. */
  public int pending() {
    return complete - sent + borrowed.size();
  }

  /** Bytes of the large messages that the link has not taken in full. */
  public long largeMessageBytes() {
    return largeMessageBytes;
  }

  /** The size of its buffer. */
  public int capacity() {
    return out.array().length;
  }

  /** Whether there is nothing to flush. */
  public boolean isEmpty() {
    return pending() == 0 && largeMessages.isEmpty();
  }

  /** Offers the frames that are pending and one fragment, and returns how much the link took. */
  public int flush(Link link) throws IOException {
    if (borrowed.size() > 0) {
      return borrowed.flush(link);
    } else if (isEmpty()) {
      return 0;
    }
    int taken = largeMessages.isEmpty() ? 0 : flushFragment(link, largeMessages.element());
    if (fragmentAt < 0) {
      taken += flushFrames(link, complete);
    }
    used |= complete > out.array().length / 8;
    if (sent >= pending()) {
      System.arraycopy(out.array(), sent, out.array(), 0, pending());
      fragmentAt = fragmentAt < 0 ? -1 : fragmentAt - sent;
      largeUntil = Math.max(0, largeUntil - sent);
      complete -= sent;
      sent = 0;
      out.truncate(complete);
    }
    return taken;
  }

  private int flushFrames(Link link, int until) throws IOException {
    if (view.capacity() != out.array().length) {
      view = ByteBuffer.wrap(out.array());
    }
    int taken = offer(link, view.limit(until).position(sent), sent < largeUntil);
    sent += taken;
    return taken;
  }

  private int flushFragment(Link link, LargeMessage largeMessage) throws IOException {
    ByteBuffer fragment = largeMessage.fragment;
    if (fragmentAt < 0) {
      fragment.limit(Math.min(fragment.capacity(), fragment.position() + FRAGMENT));
      out.truncate(complete);
      complete = out.putInt(1 + fragment.remaining()).putByte(FrameKind.FRAGMENT.code()).size();
      fragmentAt = complete;
    }
    int taken = flushFrames(link, fragmentAt);
    taken += sent == fragmentAt ? offer(link, fragment, true) : 0;
    if (!fragment.hasRemaining()) {
      fragmentAt = -1;
      if (fragment.position() == fragment.capacity()) {
        largeMessages.remove();
        largeMessageBytes -= fragment.capacity();
        largeMessage.onSent.run();
      }
    }
    return taken;
  }

  /** Offers bytes until the link takes no more, and returns how many it took. */
  public static int offer(Link link, ByteBuffer bytes, boolean large) throws IOException {
    int taken = 0;
    for (int step = 1; step > 0 && bytes.hasRemaining(); taken += step) {
      step = large ? link.offerLarge(bytes) : link.offer(bytes);
    }
    return taken;
  }

  /** Forgets what is pending. */
  public void discard() {
    borrowed.clear();
    sent = 0;
    complete = 0;
    largeUntil = 0;
    fragmentAt = -1;
    largeMessages.clear();
    largeMessageBytes = 0;
  }

  /** Gives back memory that has not been needed since the last call. */
  public void trim() {
    if (!used && complete == 0 && largeMessages.isEmpty() && out.array().length > SMALL) {
      out.clear(SMALL);
      view = ByteBuffer.wrap(out.array());
    }
    used = false;
  }
}
