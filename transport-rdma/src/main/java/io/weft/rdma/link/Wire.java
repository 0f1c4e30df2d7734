package io.weft.rdma.link;

import io.weft.rdma.cm.Alarm;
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
  private static final int FIRST_READ_ID = FIRST_SEND_ID + Outbox.REQUESTS;

  private final Scope scope;
  private final Connection connection;
  private final CompletionQueue completions;
  private final Credits credits = new Credits(Inbox.SLOTS);
  private final Inbox inbox;
  private final Outbox outbox;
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
    int sends = Outbox.REQUESTS + RingReader.REQUESTS;
    Domain.Queues queues =
        domain.newQueues(scope, connection.id(), sends, Inbox.SLOTS, connection.alarm()::raise);
    completions = queues.completions();
    inbox = new Inbox(queues.pair(), in, credits);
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
    while (bytes.hasRemaining() && credits.allowsData() && !reader.holdsBackSends()) {
      int payload = Math.min(bytes.remaining(), Inbox.SLOT_SIZE - Inbox.HEADER);
      if (!outbox.hasRoomFor(payload)) {
        break;
      }
      outbox.add(credits.spend(), bytes, payload);
    }
    if (bytes.position() > start) {
      post();
      checkAlive();
    }
    return bytes.position() - start;
  }

  int poll(ByteBuffer into) throws IOException {
    checkOpen();
    String end = connection.end();
    takeCompletions();
    if (end != null) {
      fail(new EOFException("the RDMA link has ended: " + end));
    }
    reader.pollNotices();
    int moved = inbox.read(into);
    if (failure == null && credits.isUpdateDue() && outbox.hasRoomFor(0)) {
      outbox.add(credits.spend(), nothing, 0);
      post();
    }
    if (moved == 0 && inbox.isEmpty()) {
      checkAlive();
    }
    return moved;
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
        } else if (id < FIRST_READ_ID) {
          outbox.completed(id - FIRST_SEND_ID);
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
