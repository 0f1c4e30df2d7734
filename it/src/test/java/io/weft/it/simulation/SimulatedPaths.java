package io.weft.it.simulation;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory of direct paths. Nobody sleeps in a simulation, so they have no doorbells. */
final class SimulatedPaths implements PathSource {
  private final Map<Integer, Shared> joinable = new HashMap<>();
  private final World world;
  private int made;

  /** All that have been made, if a test asks for them. */
  @Nullable List<Memory> log;

  /** How many the node has not closed. */
  int held;

  SimulatedPaths(World world) {
    this.world = world;
  }

  @Override
  public Memory create(int ringSize, int receiptsSize) throws IOException {
    if (!world.quiet && world.oneIn(50)) {
      throw new IOException("has no simulated memory");
    }
    Shared shared = new Shared(++made, ringSize, receiptsSize);
    joinable.put(made, shared);
    if (log != null) {
      log.add(shared);
    }
    held++;
    return shared;
  }

  @Override
  public Reach reach() {
    return Reach.HOST;
  }

  PathEnd join(byte[] descriptor) throws IOException {
    Shared shared = joinable.get(Bytes.getInt(descriptor, 0));
    if (shared == null || (!world.quiet && world.oneIn(100))) {
      throw new IOException("the simulated memory is gone");
    }
    return shared
    .new End(Bytes.getInt(descriptor, Integer.BYTES) == PathEnd.Role.PRODUCER.ordinal());
  }

  private final class Shared implements Memory {
    private final int number;
    private final ByteBuffer ring;
    private final ByteBuffer receipts;
    private boolean isClosed;
    private boolean hasLostAnEnd;

    Shared(int number, int ringSize, int receiptsSize) {
      this.number = number;
      ring = Region.allocate(ringSize).buffer();
      receipts = Region.allocate(receiptsSize).buffer();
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
      return new Encoder(2 * Integer.BYTES).putInt(number).putInt(role.ordinal()).toArray();
    }

    @Override
    public void stopJoins() {
      joinable.remove(number);
    }

    @Override
    public void close() {
      world.check(!isClosed, "A path was freed twice", number);
      isClosed = true;
      held--;
      stopJoins();
    }

    private final class End implements PathEnd {
      private boolean hasRing;
      private boolean hasLeft;

      End(boolean hasRing) {
        this.hasRing = hasRing;
      }

      @Override
      public ByteBuffer ring() {
        world.check(hasRing, "A consumer used a ring before it had opened the path", number);
        return ring;
      }

      @Override
      public ByteBuffer receipts() {
        return receipts;
      }

      @Override
      public void open() throws IOException {
        if (!world.quiet && world.oneIn(100)) {
          throw new IOException("the simulated ring cannot be fetched");
        }
        hasRing = true;
        world.note(Event.PATH_OPENED, number);
      }

      @Override
      public void wakePeer() {}

      @Override
      public boolean isPeerGone() {
        world.check(!hasLeft, "A path was used after it was closed", number);
        return hasLostAnEnd && world.oneIn(8);
      }

      @Override
      public void close() {
        world.check(!hasLeft, "A path was closed twice", number);
        hasLeft = true;
        hasLostAnEnd = true;
      }
    }
  }
}
