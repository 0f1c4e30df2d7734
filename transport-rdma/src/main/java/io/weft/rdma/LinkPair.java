package io.weft.rdma;

import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Link;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Moves random bytes between the two ends of one link, and checks them. One thread drives both
 * ends. A transfer that fails, is late or is damaged throws an exception that names it.
 */
final class LinkPair {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** A step that is repeated until it succeeds. */
  interface Attempt {
    boolean succeeds() throws IOException;
  }

  private interface Offer {
    int make(Link from, ByteBuffer bytes) throws IOException;
  }

  private final Random random = new Random();
  private final Link client;
  private final Link node;
  private final long limitMillis;

  LinkPair(Link client, Link node, long limitMillis) {
    this.client = client;
    this.node = node;
    this.limitMillis = limitMillis;
  }

  void sendBothWays(int size) throws IOException {
    bothWays("A send of " + Printable.size(size), size, Link::offer);
  }

  void sendLargeBothWays(int size) throws IOException {
    bothWays("A large message of " + Printable.size(size), size, Link::offerLarge);
  }

  private void bothWays(String what, int size, Offer offer) throws IOException {
    send(what + " to the listening end", client, node, size, offer);
    send(what + " to the connecting end", node, client, size, offer);
  }

  private void send(String what, Link from, Link to, int size, Offer offer) throws IOException {
    byte[] bytes = randomBytes(size);
    ByteBuffer sent = ByteBuffer.wrap(bytes);
    ByteBuffer arrived = ByteBuffer.allocate(size);
    expect(
        what,
        bytes,
        arrived,
        () -> {
          if (sent.hasRemaining()) {
            offer.make(from, sent);
          }
          to.poll(arrived);
          return !arrived.hasRemaining();
        });
  }

  /** Writes to the start of a ring, and reads that through the client's view of it. */
  void read(Ring ring, RingView view, int size) throws IOException {
    byte[] written = randomBytes(size);
    ring.write(0, written, 0, size);
    ByteBuffer arrived = ByteBuffer.allocate(size);
    expect(
        "A Read of " + Printable.size(size),
        written,
        arrived,
        () -> {
          view.read(arrived.position(), arrived);
          return !arrived.hasRemaining();
        });
  }

  private void expect(String what, byte[] expected, ByteBuffer arrived, Attempt attempt)
      throws IOException {
    boolean isComplete;
    try {
      isComplete = repeat(attempt, limitMillis);
    } catch (IOException e) {
      throw new IOException(what + " failed: " + Printable.reason(e), e);
    }
    if (!isComplete) {
      throw new IOException(what + " did not arrive within " + limitMillis + " ms.");
    }
    int wrong = arrived.flip().mismatch(ByteBuffer.wrap(expected));
    if (wrong >= 0) {
      throw new IOException(what + " arrived damaged, from byte " + wrong + ".");
    }
  }

  /** Returns false if the time runs out first. */
  boolean repeat(Attempt attempt, long millis) throws IOException {
    Deadline deadline = Deadline.afterMillis(millis);
    ByteBuffer noRoom = ByteBuffer.allocate(0);
    while (!attempt.succeeds()) {
      if (deadline.hasPassed()) {
        return false;
      }
      LockSupport.parkNanos(PAUSE_NANOS);
      // Credit and completions are taken only in a poll.
      client.poll(noRoom);
      node.poll(noRoom);
    }
    return true;
  }

  private byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }
}
