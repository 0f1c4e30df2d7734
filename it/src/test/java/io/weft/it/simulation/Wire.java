package io.weft.it.simulation;

import io.weft.core.transport.ClientLink;
import io.weft.core.transport.FakeLink;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingView;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A link whose bytes move in pieces of any size, and that can freeze, or break at any byte. */
final class Wire {
  final End client;
  final End node;

  /** The node died while it still served this link. */
  boolean isOrphaned;

  private final World world;
  private final int largestPiece;

  Wire(World world) {
    this.world = world;
    largestPiece = world.quiet ? 1 << 16 : world.anyOf(300, 4096, 1 << 16, 1 << 16);
    client = new End();
    node = new End();
  }

  /** Breaks it once one of the ends has read a few more bytes. */
  void cutSoon() {
    (world.oneIn(2) ? client : node).bytesUntilCut = world.upTo(3000) - 1;
  }

  /** Holds up one direction or both. */
  void freeze(int millis) {
    int which = world.between(1, 3);
    client.frozenUntil = (which & 1) == 0 ? client.frozenUntil : world.millis() + millis;
    node.frozenUntil = (which & 2) == 0 ? node.frozenUntil : world.millis() + millis;
    world.note(Event.LINK_FROZEN, millis);
  }

  /** Holds up for good what the client's end has yet to read. */
  void stopArrivalsAtClient() {
    client.frozenUntil = Long.MAX_VALUE;
  }

  /** Some of what is under way still arrives. Each end then hears of the break, or nothing. */
  void cut() {
    world.note(Event.LINK_CUT, "");
    client.sever(world.oneIn(6));
    node.sever(world.oneIn(6));
  }

  /** One end, and the bytes on their way to it. */
  final class End extends FakeLink {
    private final ByteBuffer arriving =
        ByteBuffer.allocate(world.anyOf(2048, 16_384, 65_536)).flip();
    private final List<Consumer<Boolean>> ofProcess = new ArrayList<>();
    private final boolean offersCheaply = world.oneIn(2);
    private long bytesUntilCut = Long.MAX_VALUE;
    private long frozenUntil;
    private boolean severed;
    private boolean unaware;

    @Override
    public boolean offersCheaply() {
      return offersCheaply;
    }

    private End other() {
      return this == client ? node : client;
    }

    private void sever(boolean silently) {
      if (!severed) {
        severed = true;
        unaware = silently;
        if (world.oneIn(2)) {
          arriving.limit(arriving.position() + world.between(0, arriving.remaining()));
        }
        if (silently) {
          world.note(Event.LINK_HALF_OPEN, "");
        }
      }
    }

    @Override
    public int offer(ByteBuffer bytes) throws IOException {
      if (isClosed() || (severed && !unaware && world.oneIn(2))) {
        throw new IOException("the wire is broken");
      }
      End to = other();
      int credit = to.arriving.capacity() - to.arriving.remaining();
      int count = Math.min(bytes.remaining(), Math.min(credit, world.between(1, largestPiece)));
      if (credit == 0) {
        world.note(Event.LINK_OUT_OF_CREDIT, "");
      } else if (!to.severed) {
        to.arriving.compact().put(bytes.slice(bytes.position(), count)).flip();
      }
      bytes.position(bytes.position() + count);
      return count;
    }

    @Override
    public int poll(ByteBuffer into) throws IOException {
      if (isClosed()) {
        throw new IOException("the wire is closed");
      }
      if (world.millis() < frozenUntil) {
        return 0;
      }
      if (!arriving.hasRemaining()) {
        if (severed && !unaware) {
          throw new EOFException("the wire is broken");
        }
        return 0;
      }
      int count =
          Math.min(
              arriving.remaining(), Math.min(into.remaining(), world.between(1, largestPiece)));
      count = (int) Math.min(count, bytesUntilCut);
      into.put(arriving.slice(arriving.position(), count));
      arriving.position(arriving.position() + count);
      bytesUntilCut -= count;
      if (bytesUntilCut == 0) {
        arriving.position(arriving.limit());
        cut();
      }
      return count;
    }

    @Override
    public PathSource pathSource() {
      return world.isLinked ? null : world.paths;
    }

    @Override
    public Introducer introducer() {
      return world.isLinked ? world.peers : null;
    }

    @Override
    public PeerListener listenForPeers(byte[] terms, int count) throws IOException {
      return world.peers.listen(count, ofProcess);
    }

    @Override
    public ClientLink connectToPeer(byte[] offer) throws IOException {
      return world.peers.connect(offer, ofProcess);
    }

    @Override
    public RingView view(byte[] descriptor) throws IOException {
      return world.peers.view(descriptor);
    }

    /**
     * Ends with its process, or {@code silently} with its machine, and so do its links to peers.
     */
    void die(boolean silently) {
      vanish(silently);
      ofProcess.forEach(each -> each.accept(silently));
    }

    @Override
    public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
      return world.paths.join(descriptor);
    }

    @Override
    public void close() {
      vanish(false);
    }

    /** Closes, which the other end may not notice. */
    void vanish(boolean silently) {
      if (!isClosed()) {
        super.close();
        other().sever(silently);
      }
    }
  }
}
