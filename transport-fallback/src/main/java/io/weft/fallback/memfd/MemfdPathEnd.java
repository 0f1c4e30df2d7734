package io.weft.fallback.memfd;

import io.weft.core.protocol.NodeSnapshot.Replica.Role;
import io.weft.core.ring.Region;
import io.weft.core.transport.PathEnd;
import io.weft.core.wait.AdoptedDescriptor;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Deadline;
import io.weft.fallback.memory.Doorbell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's end of a path from {@link MemfdPaths}. It waits only for the node, and briefly. */
public final class MemfdPathEnd implements PathEnd {
  /** The whole connection waits meanwhile, and can do without the path. */
  private static final long FETCH_MILLIS = 500;

  private final PathTickets tickets;
  private final Bell bell;
  private @Nullable Region ring;
  private @Nullable Region receipts;
  private @Nullable Doorbell doorbell;

  private MemfdPathEnd(PathTickets tickets, Bell bell) {
    this.tickets = tickets;
    this.bell = bell;
  }

  /** Whether a descriptor is for this class, and not a file's name. It loads no native code. */
  public static boolean describes(byte[] descriptor) {
    return PathTickets.isTagged(descriptor);
  }

  /** Fetches and maps what this end may have so far, and seals the memory that it writes. */
  public static PathEnd join(byte[] descriptor, Role role, Bell bell) throws IOException {
    MemfdPathEnd end = new MemfdPathEnd(PathTickets.decode(descriptor), bell);
    List<Memfd> fetched = fetch(end.tickets.toJoin(), role == Role.PRODUCER ? 3 : 1);
    try {
      if (role == Role.PRODUCER) {
        end.ring = fetched.get(0).mapToWrite();
        end.receipts = fetched.get(1).mapToRead();
        end.watch(fetched.get(2));
      } else {
        end.receipts = fetched.get(0).mapToWrite();
      }
      fetched.get(0).addSeals();
      return end;
    } catch (IOException | RuntimeException e) {
      end.close();
      throw e;
    } finally {
      fetched.forEach(Memfd::close);
    }
  }

  private static List<Memfd> fetch(byte[] ticket, int count) throws IOException {
    // Loading may take longer than the node is given to answer.
    SystemCalls.load();
    return MemfdTicket.redeem(ticket, count, Deadline.afterMillis(FETCH_MILLIS));
  }

  private void watch(Descriptor socket) throws IOException {
    doorbell = new PairDoorbell(AdoptedDescriptor.of(SystemCalls.libc(), socket.descriptor()));
    doorbell.attach(bell);
    // A thread that already sleeps on the bell watches the new socket only from its next sleep.
    bell.ring();
  }

  @Override
  public void open() throws IOException {
    List<Memfd> fetched = fetch(tickets.toOpen(), 2);
    try {
      ring = fetched.get(0).mapToRead();
      watch(fetched.get(1));
    } finally {
      fetched.forEach(Memfd::close);
    }
  }

  @Override
  public ByteBuffer ring() {
    return Objects.requireNonNull(ring).buffer();
  }

  @Override
  public ByteBuffer receipts() {
    return Objects.requireNonNull(receipts).buffer();
  }

  @Override
  public void wakePeer() {
    if (doorbell != null) {
      doorbell.ring();
    }
  }

  @Override
  public boolean isPeerGone() {
    return doorbell != null && doorbell.isPeerGone();
  }

  @Override
  public void close() {
    if (doorbell != null) {
      doorbell.close();
      doorbell = null;
      // A channel that is being watched keeps its descriptor until the sleeper next looks.
      bell.ring();
    }
    release(ring);
    release(receipts);
    ring = null;
    receipts = null;
  }

  private static void release(@Nullable Region region) {
    if (region != null) {
      region.release();
    }
  }
}
