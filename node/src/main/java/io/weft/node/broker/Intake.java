package io.weft.node.broker;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.frame.FrameKind;
import io.weft.core.frame.FrameReader;
import io.weft.core.frame.Parcels;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one connection's frames, within the node's budget for {@link Arrivals}. */
final class Intake {
  /** While others wait, a message must grow by so many bytes in so many ticks. */
  private static final int LEAST_PROGRESS = 16 * 1024;

  private static final int PATIENCE_TICKS = 5;

  static final String TOO_SLOW =
      "a large message at less than 16 KiB in 5 seconds, while others waited for its memory";

  private final FrameReader reader = new FrameReader();
  private final ByteBuffer noRoom = ByteBuffer.allocate(0);
  private final Parcels parcels;
  private final Arrivals arrivals;
  private final Arrivals.Share share;
  private boolean frugal;
  private boolean tookFrame;
  private int parcelsTaken;
  private long progress;
  private int slowTicks;

  /** {@code wake} runs when the link, which was not being read, is to be polled again. */
  Intake(Broker broker, Parcels parcels, Runnable wake) {
    this.parcels = parcels;
    arrivals = broker.arrivals;
    share = arrivals.new Share(wake);
    reader.allowMessagesOf(broker.terms.maxMessageSize());
  }

  /** Takes in a batch, if it may, and returns its size. Call {@link #next} until null after one. */
  int poll(Link link) throws IOException {
    if (isAmidMessage() && !share.ask(reader.wanted() + (long) parcels.wanted())) {
      // Credit for the other direction comes only by polling.
      return link.poll(noRoom);
    }
    frugal = arrivals.isShort();
    parcels.setFrugal(frugal);
    try {
      int moved = reader.poll(link, frugal && parcels.wanted() == 0);
      progress += parcels.wanted() == 0 ? moved : 0;
      share.hold(held(), false);
      return moved;
    } catch (OutOfMemoryError e) {
      // Only the reader's buffer was growing, so the rest of the node is sound.
      throw new MalformedException("a message that the node's heap has no room for");
    }
  }

  private boolean isAmidMessage() {
    return reader.isAmidLongFrame() || parcels.wanted() > 0;
  }

  private long held() {
    return reader.held() + (long) parcels.held();
  }

  @Nullable FrameKind next() {
    FrameKind kind = reader.next();
    if (kind == null) {
      endBatch();
    } else {
      tookFrame = true;
      progress += kind == FrameKind.PIECE ? reader.body().remaining() : 0;
    }
    return kind;
  }

  Decoder body() {
    return reader.body();
  }

  private void endBatch() {
    boolean finished = parcels.taken() != parcelsTaken || (tookFrame && parcels.wanted() == 0);
    parcelsTaken = parcels.taken();
    tookFrame = false;
    slowTicks = finished ? 0 : slowTicks;
    if ((frugal || arrivals.isContended() || arrivals.isTooLargeToKeep(reader.held()))
        && parcels.wanted() == 0) {
      reader.shrink();
    }
    share.hold(held(), finished);
  }

  /** Whether the link is not being read. */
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
