package io.weft.fallback.memfd;

import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The node's side of direct paths between clients that do not trust each other. Any thread may
 * call.
 *
 * <p>A path is two memfds and a socket pair, which go out on three tickets:
 *
 * <ol>
 *   <li>The consumer fetches the receipts, maps them and seals them.
 *   <li>The producer fetches the ring, the receipts and its doorbell. It maps the ring and seals
 *       it.
 *   <li>The consumer fetches the ring and its doorbell.
 * </ol>
 *
 * <p>A ticket for the other end's memory is refused unless that is sealed. The writers set the
 * seals, and the node only checks them, since a writer could keep the node waiting in that call.
 */
public record MemfdPaths(MemfdServer server) implements PathSource {
  @Override
  public Memory create(int ringSize, int receiptsSize) throws IOException {
    try {
      return new Shared(server, ringSize, receiptsSize);
    } catch (IOException e) {
      throw new IOException("cannot make the memfds of a path: " + Printable.reason(e), e);
    }
  }

  @Override
  public Reach reach() {
    return Reach.HOST;
  }

  private static final class Shared implements Memory {
    /** Newest first, so that the tickets are void before their descriptors are closed. */
    private final Deque<AutoCloseable> held = new ArrayDeque<>();

    private final ByteBuffer ring;
    private final ByteBuffer receipts;
    private final PathTickets consumers;
    private final PathTickets producers;

    Shared(MemfdServer server, int ringSize, int receiptsSize) throws IOException {
      try {
        Memfd ringFd = hold(Memfd.create("weft-path-ring", ringSize));
        Memfd receiptsFd = hold(Memfd.create("weft-path-receipts", receiptsSize));
        ring = map(ringFd);
        receipts = map(receiptsFd);
        List<Descriptor> doorbells = UnixSocket.pair();
        doorbells.forEach(held::push);
        Descriptor first = doorbells.get(0);
        Descriptor second = doorbells.get(1);
        MemfdServer.Handover toProducer =
            toReader(receiptsFd, first, List.of(ringFd, receiptsFd, first));
        MemfdServer.Handover toConsumer = toReader(ringFd, second, List.of(ringFd, second));
        producers = new PathTickets(hold(server.grant(toProducer)).ticket(), new byte[0]);
        consumers =
            new PathTickets(
                hold(server.grant(receiptsFd)).ticket(), hold(server.grant(toConsumer)).ticket());
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    }

    /**
     * Sends descriptors if the memory that their receiver only reads is sealed. The node then needs
     * that memory's no more, and its copy of the doorbell would hide the receiver's death.
     */
    private static MemfdServer.Handover toReader(
        Memfd read, Descriptor doorbell, List<Descriptor> all) {
      return peer -> {
        read.confirmSealed();
        peer.send(all);
        read.close();
        doorbell.close();
      };
    }

    private ByteBuffer map(Memfd memfd) throws IOException {
      Region region = memfd.mapToWrite();
      held.push(region::release);
      return region.buffer();
    }

    private <T extends AutoCloseable> T hold(T resource) {
      held.push(resource);
      return resource;
    }

    @Override
    public ByteBuffer ring() {
      return ring;
    }

    @Override
    public ByteBuffer receipts() {
      return receipts;
    }

    @Override
    public byte[] descriptor(PathEnd.Role role) {
      return (role == PathEnd.Role.CONSUMER ? consumers : producers).encode();
    }

    /** Each ticket is good once, and the consumer has yet to use its second. */
    @Override
    public void stopJoins() {}

    @Override
    public synchronized void close() {
      held.forEach(Quietly::close);
      held.clear();
    }
  }
}
