package io.weft.fallback.local;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A direct path whose ends are both in the node's process. Its descriptor is a number. */
final class LocalPath implements PathSource.Memory {
  static final PathSource SOURCE =
      new PathSource() {
        @Override
        public Memory create(int ringSize, int receiptsSize) {
          LocalPath path = new LocalPath(ringSize, receiptsSize);
          JOINABLE.put(path.number, path);
          return path;
        }

        @Override
        public Reach reach() {
          return Reach.PROCESS;
        }
      };

  private static final Map<Long, LocalPath> JOINABLE = new ConcurrentHashMap<>();
  private static final AtomicLong NUMBERS = new AtomicLong();

  private final long number = NUMBERS.incrementAndGet();
  private final Map<PathEnd.Role, Bell> bells = new ConcurrentHashMap<>();
  private final ByteBuffer ring;
  private final ByteBuffer receipts;

  private LocalPath(int ringSize, int receiptsSize) {
    ring = Region.allocate(ringSize).buffer();
    receipts = Region.allocate(receiptsSize).buffer();
  }

  /** Whether a descriptor is one of this class's. All others are longer. */
  static boolean describes(byte[] descriptor) {
    return descriptor.length == Long.BYTES;
  }

  /** Any thread may call. */
  static PathEnd join(byte[] descriptor, PathEnd.Role role, Bell bell) throws IOException {
    LocalPath path = JOINABLE.get(Bytes.getLong(descriptor, 0));
    if (path == null) {
      throw new IOException("the node has withdrawn the path");
    }
    path.bells.put(role, bell);
    return path.new End(role);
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
    return new Encoder(Long.BYTES).putLong(number).toArray();
  }

  @Override
  public void stopJoins() {
    JOINABLE.remove(number);
  }

  @Override
  public void close() {
    stopJoins();
  }

  private final class End implements PathEnd {
    private final Role role;

    End(Role role) {
      this.role = role;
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
    public void open() {
      // A thread that already sleeps on the bell has not asked this path to ring it.
      Objects.requireNonNull(bells.get(role)).ring();
    }

    @Override
    public void wakePeer() {
      Bell peer = bells.get(role == Role.PRODUCER ? Role.CONSUMER : Role.PRODUCER);
      if (peer != null) {
        peer.ring();
      }
    }

    /** No end dies alone, and the node tells each when the other has left. */
    @Override
    public boolean isPeerGone() {
      return false;
    }

    @Override
    public void close() {
      bells.remove(role);
    }
  }
}
