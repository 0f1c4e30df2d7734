package io.weft.node.connection;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.LargeMessageAssembler;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one connection's frames, and pauses while the node's {@link InboundMemory} has no room for
 * a partly received message.
 */
final class ConnectionReader {
  /**
   * While others wait for memory, a partly received message must grow by this many bytes within
   * {@link #PATIENCE_TICKS}.
   */
  private static final int LEAST_PROGRESS = 16 * 1024;

  private static final int PATIENCE_TICKS = 5;

  static final String TOO_SLOW =
      "a large message at less than 16 KiB in 5 seconds, while others waited for its memory";

  private final FrameReader reader = new FrameReader();
  private final ByteBuffer noRoom = ByteBuffer.allocate(0);
  private final LargeMessageAssembler largeMessages;
  private final InboundMemory inboundMemory;
  private final InboundMemory.Share share;
  private boolean frugal;
  private boolean tookFrame;
  private int largeMessagesTaken;
  private long progress;
  private int slowTicks;

  /** {@code wake} runs when the link, which was not being read, is to be polled again. */
  ConnectionReader(
      InboundMemory inboundMemory,
      int maxMessageSize,
      LargeMessageAssembler largeMessages,
      Runnable wake) {
    this.largeMessages = largeMessages;
    this.inboundMemory = inboundMemory;
    share = inboundMemory.new Share(wake);
    reader.allowMessagesOf(maxMessageSize);
  }

  /**
   * Reads a batch of bytes from the link, if there is memory for it, and returns its size. After a
   * batch, call {@link #next} until it returns null.
   */
  int poll(Link link) throws IOException {
    if (isAmidMessage()
        && !share.ask(reader.wanted() + inboundMemory.footprint(largeMessages.wanted()))) {
      // Read nothing, but still poll: link credit for sending arrives only that way.
      return link.poll(noRoom);
    }
    frugal = inboundMemory.isShort();
    largeMessages.setFrugal(frugal);
    try {
      int moved = reader.poll(link, frugal && largeMessages.wanted() == 0);
      progress += largeMessages.wanted() == 0 ? moved : 0;
      share.hold(held(), false);
      return moved;
    } catch (OutOfMemoryError e) {
      // Only the reader's buffer was growing, so the rest of the node is sound.
      throw new MalformedException("a message that the node's heap has no room for");
    }
  }

  private boolean isAmidMessage() {
    return reader.isAmidLongFrame() || largeMessages.wanted() > 0;
  }

  private long held() {
    return reader.held() + inboundMemory.footprint(largeMessages.held());
  }

  @Nullable FrameKind next() {
    FrameKind kind = reader.next();
    if (kind == null) {
      endBatch();
    } else {
      tookFrame = true;
      progress += kind == FrameKind.FRAGMENT ? reader.body().remaining() : 0;
    }
    return kind;
  }

  Decoder body() {
    return reader.body();
  }

  private void endBatch() {
    boolean finished =
        largeMessages.taken() != largeMessagesTaken || (tookFrame && largeMessages.wanted() == 0);
    largeMessagesTaken = largeMessages.taken();
    tookFrame = false;
    slowTicks = finished ? 0 : slowTicks;
    if ((frugal || inboundMemory.isContended() || inboundMemory.isTooLargeToKeep(reader.held()))
        && largeMessages.wanted() == 0) {
      reader.shrink();
    }
    share.hold(held(), finished);
  }

  /** Whether reading from the link is paused until there is memory. */
  boolean isWaiting() {
    return share.isWaiting();
  }

  /** Housekeeping, about once a second. False if the connection is {@link #TOO_SLOW}. */
  boolean tick() {
    reader.trim();
    share.hold(held(), false);
    if (progress >= LEAST_PROGRESS || !share.isInTheWay() || isWaiting() || !isAmidMessage()) {
      progress = 0;
      slowTicks = 0;
      return true;
    }
    return ++slowTicks < PATIENCE_TICKS;
  }

  /** Frees the memory at once, since timers and jobs may refer to the connection for long. */
  void close() {
    reader.discard();

    share.close();
  }
}
