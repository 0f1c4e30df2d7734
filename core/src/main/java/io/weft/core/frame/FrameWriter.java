package io.weft.core.frame;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Packs frames until a link takes them. Its owner bounds it. Not thread-safe.
 *
 * <p>A large message is not packed. It waits as a <em>parcel</em>, and each flush sends one piece
 * of it straight from its array, so that other frames pass in between.
 */
public final class FrameWriter {
  /** The least that may go as a parcel. */
  public static final int SMALLEST_PARCEL = 8 * 1024;

  private static final int SMALL = 4096;
  private static final int PIECE = 256 * 1024;

  private final Encoder out = new Encoder(SMALL);
  private final ArrayDeque<Parcel> parcels = new ArrayDeque<>();
  private ByteBuffer view = ByteBuffer.wrap(out.array());
  private int sent;
  private int complete;
  private boolean used;
  private long parcelBytes;

  /** Where among the frames the oldest parcel's next bytes go, or -1 if no piece is under way. */
  private int pieceAt = -1;

  /** The frames before this are offered as large. */
  private int largeUntil;

  /** {@code piece} is the part of the message that is being sent. */
  private record Parcel(ByteBuffer piece, int length, Runnable onSent) {}

  /** Starts a frame, dropping one that was begun and not ended. */
  public Encoder begin(FrameKind kind) {
    out.truncate(complete);
    return out.putInt(0).putByte(kind.code());
  }

  public void end() {
    Bytes.putInt(out.array(), complete, out.size() - complete - Integer.BYTES);
    complete = out.size();
  }

  /** Ends a {@code PARCEL} frame. The message must not change until {@code onSent} has run. */
  public void endParcel(byte[] message, int length, Runnable onSent) {
    end();
    parcels.add(new Parcel(ByteBuffer.wrap(message, 0, 0), length, onSent));
    parcelBytes += length;
  }

  /** Says that the frames so far hold part of something large. */
  public void markLarge() {
    largeUntil = complete;
  }

  public void call(int call, Request request) {
    Request.CODEC.write(request, begin(FrameKind.CALL).putInt(call));
    end();
  }

  public void answer(int call, Reply reply) {
    Reply.CODEC.write(reply, begin(FrameKind.ANSWER).putInt(call));
    end();
  }

  public void confirm(int session, long sequence) {
    begin(FrameKind.CONFIRM).putInt(session).putLong(sequence);
    end();
  }

  public void allowance(int route, int bytes) {
    begin(FrameKind.ALLOWANCE).putInt(route).putInt(bytes);
    end();
  }

  public void deliver(
      int consumer,
      int epoch,
      long delivery,
      long id,
      int count,
      byte[] message,
      int length,
      boolean large) {
    Encoder frame = large ? begin(FrameKind.PARCEL).putInt(length) : begin(FrameKind.DELIVER);
    frame.putInt(consumer).putInt(epoch).putLong(delivery).putLong(id).putInt(count);
    if (large) {
      endParcel(message, length, () -> {});
    } else {
      frame.putRaw(message, 0, length);
      end();
    }
  }

  public void ack(int consumer, long delivery, int credit) {
    begin(FrameKind.ACK).putInt(consumer).putLong(delivery).putInt(credit);
    end();
  }

  public void fetch(int consumer, long keep, long from, long until) {
    begin(FrameKind.FETCH).putInt(consumer).putLong(keep).putLong(from).putLong(until);
    end();
  }

  /** Bytes of whole frames that the link has not taken. */
  public int pending() {
    return complete - sent;
  }

  /** Bytes of the parcels that the link has not taken in full. */
  public long parcelBytes() {
    return parcelBytes;
  }

  /** Whether there is nothing to flush. */
  public boolean isEmpty() {
    return sent == complete && parcelBytes == 0;
  }

  /** Offers the frames that are pending and one piece, and returns how much the link took. */
  public int flush(Link link) throws IOException {
    if (isEmpty()) {
      return 0;
    }
    int taken = parcels.isEmpty() ? 0 : flushPiece(link, parcels.element());
    if (pieceAt < 0) {
      taken += flushFrames(link, complete);
    }
    used |= complete > out.array().length / 8;
    if (sent >= pending()) {
      System.arraycopy(out.array(), sent, out.array(), 0, pending());
      pieceAt = pieceAt < 0 ? -1 : pieceAt - sent;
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

  private int flushPiece(Link link, Parcel parcel) throws IOException {
    ByteBuffer piece = parcel.piece;
    if (pieceAt < 0) {
      piece.limit(Math.min(parcel.length, piece.position() + PIECE));
      out.truncate(complete);
      complete = out.putInt(1 + piece.remaining()).putByte(FrameKind.PIECE.code()).size();
      pieceAt = complete;
    }
    int taken = flushFrames(link, pieceAt);
    taken += sent == pieceAt ? offer(link, piece, true) : 0;
    if (!piece.hasRemaining()) {
      pieceAt = -1;
      if (piece.position() == parcel.length) {
        parcels.remove();
        parcelBytes -= parcel.length;
        parcel.onSent.run();
      }
    }
    return taken;
  }

  private static int offer(Link link, ByteBuffer bytes, boolean large) throws IOException {
    int taken = 0;
    for (int step = 1; step > 0 && bytes.hasRemaining(); taken += step) {
      step = large ? link.offerLarge(bytes) : link.offer(bytes);
    }
    return taken;
  }

  /** Forgets what is pending. */
  public void discard() {
    sent = 0;
    complete = 0;
    largeUntil = 0;
    pieceAt = -1;
    parcels.clear();
    parcelBytes = 0;
  }

  /** Gives back memory that has not been needed since the last call. */
  public void trim() {
    if (!used && complete == 0 && parcels.isEmpty() && out.array().length > SMALL) {
      out.clear(SMALL);
      view = ByteBuffer.wrap(out.array());
    }
    used = false;
  }
}
