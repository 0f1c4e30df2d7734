package io.weft.rdma.link;

import io.weft.core.metric.Metric;
import io.weft.rdma.cm.Alarm;
import io.weft.rdma.cm.BufferPool;
import io.weft.rdma.cm.Connection;
import io.weft.rdma.cm.Domain;
import io.weft.rdma.cm.Scope;
import io.weft.rdma.feed.RingReader;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The stream of bytes on one RC queue pair. One thread at a time may call. */
final class Wire implements AutoCloseable {
  private static final int FIRST_SEND_ID = Inbox.SLOTS;
  private static final int FIRST_LOAN_ID = FIRST_SEND_ID + Outbox.REQUESTS;
  private static final int FIRST_READ_ID = FIRST_LOAN_ID + Borrower.REQUESTS;

  private final Scope scope;
  private final Connection connection;
  private final CompletionQueue completions;
  private final Credits credits = new Credits(Inbox.SLOTS);
  private final Inbox inbox;
  private final Outbox outbox;
  private final Lender lender;
  private final Borrower borrower;
  private final RingReader reader;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);
  private final AtomicBoolean closed = new AtomicBoolean();
  private @Nullable IOException failure;

  /** A completion was bad, so any after it would leave a gap in the stream. */
  private boolean ruined;

  /** Takes charge of a scope, and posts the receive buffers that the peer will count on. */
  Wire(Scope scope, Connection connection, Domain domain) throws IOException {
    this.scope = scope;
    this.connection = connection;
    MemoryRegion in = domain.allocate(scope, Inbox.SLOTS * Inbox.SLOT_SIZE);
    MemoryRegion out = domain.allocate(scope, Outbox.SIZE);
    lender = new Lender(domain.exposedBuffers().open(scope, connection.alarm()));
    BufferPool.Account landing = domain.privateBuffers().open(scope, connection.alarm());
    int sends = Outbox.REQUESTS + Borrower.REQUESTS + RingReader.REQUESTS;
    Domain.Queues queues =
        domain.newQueues(scope, connection.id(), sends, Inbox.SLOTS, connection.alarm()::raise);
    completions = queues.completions();
    borrower = new Borrower(landing, in, queues.pair(), FIRST_LOAN_ID);
    inbox = new Inbox(queues.pair(), in, credits, lender, borrower);
    outbox = new Outbox(queues.pair(), out, FIRST_SEND_ID);
    reader = new RingReader(domain, queues.pair(), FIRST_READ_ID, connection.alarm());
  }

  Alarm alarm() {
    return connection.alarm();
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
      int payload = Math.min(bytes.remaining(), Inbox.SLOT_SIZE - Header.SIZE);
      if (!canSend(payload)) {
        break;
      }
      add(Header.BYTES, bytes, payload);
    }
    if (bytes.position() > start) {
      post();
      checkAlive();
    }
    return bytes.position() - start;
  }

  /** Lends the bytes for the peer to read, or sends them in fragments if no buffer can be had. */
  int offerLarge(ByteBuffer bytes) throws IOException {
    checkOpen();
    checkAlive();
    if (lender.wouldLend(bytes.remaining())) {
      if (lender.isAtLimit() || !canSend(Loan.SIZE)) {
        return 0;
      }
      Loan loan = lender.lend(bytes);
      if (loan != null) {
        add(Header.LOAN, loan.encode(), Loan.SIZE);
        post();
        checkAlive();
        return loan.length();
      }
      if (lender.orderBuffer()) {
        return 0;
      }
    }
    int taken = offer(bytes);
    Metric.LARGE_BYTES_IN_FRAGMENTS.add(taken);
    return taken;
  }

  private boolean canSend(int payload) {
    return credits.allowsData() && !reader.holdsBackSends() && outbox.hasRoomFor(payload);
  }

  private void add(int kind, ByteBuffer source, int payload) {
    outbox.add(Header.of(kind, credits.spend()), source, payload);
  }

  int poll(ByteBuffer into) throws IOException {
    checkOpen();
    String end = connection.end();
    takeCompletions();
    if (end != null) {
      fail(new EOFException("the RDMA link has ended: " + end));
    }
    reader.pollNotices();
    fetch(); // So that the device fills one buffer while another is emptied.
    int moved = inbox.read(into);
    if (moved > 0) {
      fetch();
    }
    // Credit comes only in this method, so a return never loses it to an offer.
    while (failure == null && borrower.owesReturn() && canSend(0)) {
      add(borrower.nextReturn(), nothing, 0);
      post();
    }
    if (failure == null && credits.isUpdateDue() && outbox.hasRoomFor(0)) {
      add(Header.BYTES, nothing, 0);
      post();
    }
    if (moved == 0 && !inbox.isReadable()) {
      checkAlive();
    }
    return moved;
  }

  private void fetch() {
    try {
      if (failure == null) {
        borrower.fetch();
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

  private void takeCompletions() {
    try {
      int count = ruined ? 0 : completions.poll();
      for (int i = 0; i < count; i++) {
        completions.check(i);
        int id = completions.id(i);
        if (id < FIRST_SEND_ID) {
          inbox.arrived(id, completions.length(i));
        } else if (id < FIRST_LOAN_ID) {
          outbox.completed(id - FIRST_SEND_ID);
        } else if (id < FIRST_READ_ID) {
          borrower.completed();
        } else {
          reader.completed(id - FIRST_READ_ID);
        }
      }
    } catch (IOException e) {
      fail(e);
      ruined = true;
    }
  }

  private void post() {
    try {
      inbox.repost();
      outbox.post();
    } catch (IOException e) {
      fail(e);
    }
  }

  /** Any completion raises the alarm, and that includes all that can bring credit. */
  void arm() throws IOException {
    checkOpen();
    alarm().setArmed(true);
    completions.arm();
    reader.armNotices();
  }

  void checkOpen() throws IOException {
    if (closed.get()) {
      throw new IOException("the RDMA link is closed");
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      alarm().setArmed(false);
      scope.close();
      reader.close();
    }
  }
}
