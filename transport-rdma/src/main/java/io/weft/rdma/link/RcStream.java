package io.weft.rdma.link;

import io.weft.core.metric.ProcessMetric;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.cm.Mailbox;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedCompletions;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.feed.RingReader;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The stream of bytes on one RC queue pair. One thread at a time may call. */
final class RcStream implements AutoCloseable {
  private static final int FIRST_SEND_ID = ReceiveBuffers.SLOTS;
  private static final int FIRST_RENDEZVOUS_ID = FIRST_SEND_ID + SendBuffers.MOST_REQUESTS;
  private static final int FIRST_READ_ID = FIRST_RENDEZVOUS_ID + RendezvousReader.MOST_REQUESTS;
  private static final int LEAST_SEND_DEPTH = 8;

  /**
   * What a stream is to be like.
   *
   * @param readsRings whether this is a subscriber's end
   * @param need whether the connection can do without this link
   */
  record Plan(LinkShape shape, SharedCompletions completions, boolean readsRings, Need need) {}

  private final ResourceScope scope;
  private final RcConnection connection;
  private final SharedDomain domain;
  private final QueuePair pair;
  private final LinkShape shape;
  private final Mailbox completions;
  private final Credits credits = new Credits(ReceiveBuffers.SLOTS);
  private final ReceiveBuffers receiveBuffers;
  private final SendBuffers sendBuffers;
  private final RendezvousSender rendezvousSender;
  private final RendezvousReader rendezvousReader;
  private final RingReader reader;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);
  private final AtomicBoolean closed = new AtomicBoolean();
  private @Nullable IOException failure;

  /**
   * True once a completion has failed or was invalid. Later ones are ignored, since they would
   * leave a gap in the stream.
   */
  private boolean ruined;

  /** Takes charge of a scope, and posts the receive buffers that the peer will count on. */
  RcStream(ResourceScope scope, RcConnection connection, SharedDomain domain, Plan plan)
      throws IOException {
    this.domain = domain;
    this.scope = scope;
    this.connection = connection;
    shape = plan.shape;
    ArmedBell bell = connection.armedBell();
    MemoryRegion own =
        domain.allocate(
            scope, SendBuffers.OWN_SIZE + ReceiveBuffers.SLOTS * shape.slotSize, plan.need);
    MemoryRegion landing =
        domain.allocateReadTarget(scope, RendezvousReader.LANDING_SIZE, plan.need);
    BufferPool.Account exposed = domain.exposedBuffers().open(scope, bell);
    BufferPool.Account targets = domain.privateBuffers().open(scope, bell);
    BusyBuffer busyIn = new BusyBuffer(domain.busyReceiveBuffers().open(scope, bell));
    BusyBuffer busyOut = new BusyBuffer(domain.busySendBuffers().open(scope, bell));
    int wanted =
        SendBuffers.MOST_REQUESTS
            + RendezvousReader.MOST_REQUESTS
            + (plan.readsRings ? RingReader.MOST_REQUESTS : 0);
    completions =
        plan.completions.open(
            scope, domain.device(), wanted + ReceiveBuffers.SLOTS, bell, plan.need);
    pair =
        domain.newPair(
            scope, connection.id(), completions.queue(), wanted, ReceiveBuffers.SLOTS, plan.need);
    int depth = pair.sendDepth();
    if (depth < LEAST_SEND_DEPTH || pair.receiveDepth() < ReceiveBuffers.SLOTS) {
      throw new IOException(
          "%s grants queues of %d sends and %d receives, and a link needs %d and %d"
              .formatted(
                  domain.device().name(),
                  depth,
                  pair.receiveDepth(),
                  LEAST_SEND_DEPTH,
                  ReceiveBuffers.SLOTS));
    }
    int fetches = Math.min(RendezvousReader.MOST_REQUESTS, depth / LEAST_SEND_DEPTH);
    int reads = plan.readsRings ? Math.min(RingReader.MOST_REQUESTS, depth / 3) : 0;
    long firstId = completions.firstId();
    rendezvousSender = new RendezvousSender(exposed, shape);
    rendezvousReader =
        new RendezvousReader(targets, landing, shape, pair, fetches, firstId + FIRST_RENDEZVOUS_ID);
    receiveBuffers =
        new ReceiveBuffers(
            new ReceiveRequests(pair, ReceiveBuffers.SLOTS, firstId),
            own,
            busyIn,
            credits,
            rendezvousSender,
            rendezvousReader);
    sendBuffers =
        new SendBuffers(
            pair,
            Math.min(SendBuffers.MOST_REQUESTS, depth - fetches - reads),
            firstId + FIRST_SEND_ID,
            own,
            busyOut);
    reader = new RingReader(domain, pair, reads, firstId + FIRST_READ_ID, bell);
  }

  QueuePair pair() {
    return pair;
  }

  ArmedBell armedBell() {
    return connection.armedBell();
  }

  /** The address of this end. */
  InetAddress address() {
    return domain.address();
  }

  LinkFacts facts() throws IOException {
    return LinkFacts.of(connection.id(), domain.device(), pair);
  }

  RingReader reader() {
    return reader;
  }

  /** Ends the stream after the bytes that have arrived. */
  void fail(IOException cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  int offer(ByteBuffer bytes) throws IOException {
    checkOpen();
    checkAlive();
    int start = bytes.position();
    while (bytes.hasRemaining()) {
      int slot = credits.isNextLarge() ? ReceiveBuffers.LARGE_SLOT : shape.slotSize;
      int payload =
          Math.min(bytes.remaining(), Math.min(slot, sendBuffers.longestSend()) - SendHeader.SIZE);
      if (!canSend(payload)) {
        break;
      }
      add(SendHeader.BYTES, bytes, payload);
    }
    if (bytes.position() > start) {
      post();
      checkAlive();
    }
    return bytes.position() - start;
  }

  /**
   * Offers bytes by rendezvous, for the peer to fetch by RDMA Read. Falls back to ordinary sends if
   * the bytes are few or either end lacks a buffer.
   */
  int offerLarge(ByteBuffer bytes) throws IOException {
    checkOpen();
    checkAlive();
    if (rendezvousSender.shouldUseRendezvous(bytes.remaining())) {
      if (rendezvousSender.isAtLimit() || !canSend(RendezvousRequest.SIZE)) {
        return 0;
      }
      RendezvousRequest rendezvous = rendezvousSender.stage(bytes);
      if (rendezvous != null) {
        add(SendHeader.RENDEZVOUS, rendezvous.encode(), RendezvousRequest.SIZE);
        post();
        checkAlive();
        return rendezvous.length();
      }
      if (rendezvousSender.orderBuffer()) {
        return 0;
      }
    }
    int taken = offer(bytes);
    ProcessMetric.LARGE_BYTES_IN_FRAGMENTS.add(taken);
    return taken;
  }

  private boolean canSend(int payload) {
    return credits.allowsData() && !reader.holdsBackSends() && sendBuffers.hasRoomFor(payload);
  }

  private void add(int kind, ByteBuffer source, int payload) {
    sendBuffers.add(SendHeader.of(kind, credits.spend(), receiveBuffers.refill()), source, payload);
  }

  int poll(ByteBuffer into) throws IOException {
    checkOpen();
    String end = connection.end();
    takeCompletions(end != null || failure != null);
    if (end != null) {
      fail(new EOFException("the RDMA link has ended: " + end));
    }
    reader.pollNotices();
    fetch(); // So that the device fills one buffer while another is emptied.
    int moved = receiveBuffers.read(into);
    if (moved > 0) {
      fetch();
    }
    // Credit arrives only in this method, so a pending RETURN gets it before an offer can.
    while (failure == null && rendezvousReader.owesReturn() && canSend(0)) {
      add(rendezvousReader.nextReturn(), nothing, 0);
      post();
    }
    if (failure == null && credits.isUpdateDue() && sendBuffers.hasRoomFor(0)) {
      add(SendHeader.BYTES, nothing, 0);
      post();
    }
    if (moved == 0 && !receiveBuffers.isReadable()) {
      checkAlive();
    }
    return moved;
  }

  private void fetch() {
    try {
      if (failure == null) {
        rendezvousReader.fetch();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void checkAlive() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  private void takeCompletions(boolean isEnding) {
    if (isEnding) {
      completions.refreshFully();
    } else {
      completions.refresh();
    }
    try {
      while (!ruined && completions.next()) {
        int id = completions.request();
        if (id < FIRST_SEND_ID) {
          receiveBuffers.arrived(id, completions.length());
        } else if (id < FIRST_RENDEZVOUS_ID) {
          sendBuffers.completed(id - FIRST_SEND_ID);
        } else if (id < FIRST_READ_ID) {
          rendezvousReader.completed();
        } else {
          reader.completed();
        }
      }
    } catch (IOException e) {
      fail(e);
      ruined = true;
    }
  }

  private void post() {
    try {
      receiveBuffers.repost();
      sendBuffers.post();
    } catch (IOException e) {
      fail(e);
    }
  }

  /**
   * Arms the bell for the next completion of any kind, which includes all that can bring credit.
   * The sleeper arms the completion queue itself, once for all its links.
   */
  void arm() throws IOException {
    checkOpen();
    armedBell().setArmed(true);
  }

  void checkOpen() throws IOException {
    if (closed.get()) {
      throw new IOException("the RDMA link is closed");
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      armedBell().setArmed(false);
      scope.close();
      reader.close();
    }
  }
}
