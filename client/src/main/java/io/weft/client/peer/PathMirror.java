package io.weft.client.peer;

import io.weft.core.codec.Bytes;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathOffer;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's end of a linked path: a copy of the producer's ring, in which a record counts as
 * published once all of it is here. The bytes come over the link, or are read from the producer's
 * ring up to the head that a notice or the link has named.
 */
public final class PathMirror extends LinkedEnd {
  private final Link link;
  private final @Nullable RingView view;
  private final RecordSeal seal;
  private final ByteBuffer in = ByteBuffer.allocate(CHUNK_BYTES);
  private final ByteBuffer heads = ByteBuffer.allocate(64 * Long.BYTES);
  private final ByteBuffer receipt = ByteBuffer.allocate(Receipt.SIZE).limit(0);
  private final Step sendReceiptIfDue = this::sendReceiptIfDue;
  private long head;

  /** Positions in the ring: that of the head, and the end of the bytes that are here. */
  private long headPosition;

  private long received;

  /** The head that the link has named, now and at the last tick. */
  private long told;

  private long toldAtTick;

  /** A notice has been false, so only the link is believed from now on. */
  private boolean wasMisled;

  /** What the last receipt said. */
  private long sentAcknowledged;

  private int sentCredit;
  private boolean sentHears;
  private boolean isReceiptWanted;

  /** {@code view} is of the producer's ring, or null if the link brings the bytes. */
  public PathMirror(PathOffer offer, Link link, @Nullable RingView view) {
    super(PathRing.allocate(offer.linked().capacity()), offer.rules().longest());
    this.link = link;
    this.view = view;
    seal = RecordSeal.checksum(offer.firstId());
  }

  @Override
  void pump() throws IOException {
    if (view == null) {
      receive();
    } else {
      fetch(view);
    }
    sendReceiptIfDue();
  }

  private void receive() throws IOException {
    for (int count = link.poll(in.clear()); count > 0; count = link.poll(in.clear())) {
      if (received + count > limit() || !add(count)) {
        throw damaged();
      }
    }
  }

  private void fetch(RingView from) throws IOException {
    link.poll(heads);
    int end = heads.position() - heads.position() % Long.BYTES;
    if (end > 0) {
      told = Bytes.getLong(heads.array(), end - Long.BYTES);
      heads.flip().position(end).compact();
    }
    while (!readUpTo(wasMisled ? told : Math.max(told, from.head()), from)) {
      if (wasMisled) {
        throw damaged();
      }
      wasMisled = true;
      received = headPosition;
    }
  }

  /** Returns false if the ring proves not to have whole records up to that head. */
  private boolean readUpTo(long end, RingView from) throws IOException {
    while (received < end) {
      if (end > limit()) {
        return false;
      }
      int count =
          from.read(
              received,
              in.clear()
                  .limit((int) Math.min(Math.min(CHUNK_BYTES, ring.capacity()), end - received)));
      if (count == 0) {
        return true;
      } else if (!add(count)) {
        return false;
      }
    }
    return received == headPosition;
  }

  /** The position beyond which the producer may not write yet. */
  private long limit() {
    return headPosition - Mark.bytesBetween(ring.acknowledged(), head) + ring.capacity();
  }

  /** Copies bytes into the ring, and publishes the whole records. Returns false at a bad one. */
  private boolean add(int count) {
    records.write(received, in.array(), 0, count);
    received += count;
    long start = head;
    long end = Mark.after(head, 0, (int) (received - headPosition));
    int length = ring.lengthAt(head, end);
    while (length >= 0
        && length <= longest
        && (view == null || ring.stampAt(head) == seal(seal, head, length))) {
      head = Mark.after(head, 1, PathRing.HEADER + length);
      length = ring.lengthAt(head, end);
    }
    headPosition += Mark.bytesBetween(start, head);
    ring.moveHead(start, head);
    return length < 0 && received - headPosition < PathRing.HEADER + longest;
  }

  private static IOException damaged() {
    return new IOException("the producer has sent no whole records");
  }

  @Override
  public void wakePeer() {
    attempt(sendReceiptIfDue);
  }

  /** Tells the producer of all acknowledgements, whether or not it needs the room. */
  public void flush() {
    isReceiptWanted = true;
    attempt(sendReceiptIfDue);
  }

  private void sendReceiptIfDue() throws IOException {
    boolean isMoving = true;
    while (isMoving && (receipt.hasRemaining() || fillReceiptIfDue())) {
      isMoving = link.offer(receipt) > 0;
    }
  }

  private boolean fillReceiptIfDue() {
    long acknowledged = ring.acknowledged();
    int credit = ring.credit();
    boolean hears = view != null && !wasMisled && view.head() > 0 && view.head() >= toldAtTick;
    boolean isDue =
        credit != sentCredit
            || hears != sentHears
            || (acknowledged != sentAcknowledged && (isReceiptWanted || needsRoom(acknowledged)));
    isReceiptWanted = false;
    if (isDue) {
      sentAcknowledged = acknowledged;
      sentCredit = credit;
      sentHears = hears;
      Bytes.putLong(receipt.clear().array(), Receipt.ACKNOWLEDGED, acknowledged);
      Bytes.putInt(receipt.array(), Receipt.CREDIT, credit);
      Bytes.putInt(receipt.array(), Receipt.HEARS_NOTICES, hears ? 1 : 0);
    }
    return isDue;
  }

  /** Whether the producer should learn that the records before a mark are free. */
  private boolean needsRoom(long acknowledged) {
    return Mark.bytesBetween(sentAcknowledged, acknowledged) >= ring.capacity() / 8
        || (!ring.hasRoom(head, sentAcknowledged, sentCredit, longest)
            && ring.hasRoom(head, acknowledged, sentCredit, longest));
  }

  @Override
  public void setArmed(boolean isArmed) {
    if (isArmed) {
      attempt(() -> link.arm(receipt.hasRemaining()));
    } else {
      link.disarm();
    }
  }

  @Override
  public void tick() {
    toldAtTick = told;
    flush();
  }

  /** Takes in what has arrived, which can still be read afterwards. */
  @Override
  public void close() {
    attempt(this::pump);
    stop();
    Quietly.close(view);
    link.close();
  }
}
