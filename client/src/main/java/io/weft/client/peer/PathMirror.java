package io.weft.client.peer;

import io.weft.core.codec.Bytes;
import io.weft.core.feed.NoticeSeal;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.PathOffer;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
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

  /** What has come over the link and is yet to be taken in. */
  private final ByteBuffer in;

  private final ByteBuffer data = records.data();
  private @Nullable NoticeSeal noticeSeal;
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
    in = ByteBuffer.allocate(view == null ? CHUNK_BYTES : 2 * PathNotice.LARGEST);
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
      if (!add(in.array(), 0, count)) {
        throw damaged();
      }
    }
  }

  private void fetch(RingView from) throws IOException {
    while (link.poll(in) > 0) {
      takeNotices(from);
    }
    if (noticeSeal != null && !wasMisled) {
      for (byte[] carried = noticeSeal.take(from, received);
          carried != null && !wasMisled;
          carried = noticeSeal.take(from, received)) {
        if (!add(carried, 0, carried.length)) {
          onMisled(from);
        }
      }
    }
    while (!readUpTo(wasMisled ? told : Math.max(told, from.head()), from)) {
      onMisled(from);
    }
  }

  private void takeNotices(RingView from) throws IOException {
    in.flip();
    while (in.remaining() >= PathNotice.HEADER) {
      long named = Bytes.getLong(in.array(), in.position() + PathNotice.HEAD);
      int length = Bytes.getInt(in.array(), in.position() + PathNotice.LENGTH);
      int start = in.position() + PathNotice.HEADER;
      if (length < 0
          || length > NoticeFrame.MOST_BYTES
          || (named == PathNotice.KEY && length != NoticeSeal.KEY_BYTES)) {
        throw damaged();
      } else if (start + length > in.limit()) {
        break;
      }
      in.position(start + length);
      if (named == PathNotice.KEY) {
        noticeSeal = new NoticeSeal(Arrays.copyOfRange(in.array(), start, start + length));
        continue;
      }
      told = named;
      long lacking = named - received;
      if (lacking > 0
          && lacking <= length
          && !add(in.array(), in.position() - (int) lacking, (int) lacking)) {
        onMisled(from);
      }
    }
    in.compact();
  }

  /** Drops the bytes that make no whole record. The second time, the link itself has been false. */
  private void onMisled(RingView from) throws IOException {
    if (wasMisled) {
      throw damaged();
    }
    wasMisled = true;
    received = headPosition;
    from.forgetHead();
  }

  /** Returns false if the ring proves not to have whole records up to that head. */
  private boolean readUpTo(long end, RingView from) throws IOException {
    while (received < end) {
      if (end > limit()) {
        return false;
      }
      int count = from.read(received, records.frame(data, received, end - received));
      if (count == 0) {
        return true;
      } else if (!publish(count)) {
        return false;
      }
    }
    return received == headPosition;
  }

  /** The position beyond which the producer may not write yet. */
  private long limit() {
    return headPosition - Mark.bytesBetween(ring.acknowledged(), head) + ring.capacity();
  }

  /**
   * Copies the next bytes into the ring, and publishes them. Returns false if they cannot be right.
   */
  private boolean add(byte[] source, int offset, int count) {
    if (received + count > limit()) {
      return false;
    }
    records.write(received, source, offset, count);
    return publish(count);
  }

  /**
   * Publishes the records that so many new bytes in the ring complete. Returns false at a bad one.
   */
  private boolean publish(int count) {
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
