package io.weft.fallback.local;

import io.weft.core.ring.Region;
import io.weft.core.transport.InProcess;
import io.weft.core.wait.Bell;
import io.weft.fallback.memory.Doorbell;
import io.weft.fallback.memory.MemoryLink;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Makes links whose two ends share plain memory. */
public final class LocalLinks implements InProcess {
  @Override
  public Pair newPair() {
    Region memory = Region.allocate(MemoryLink.SIZE);
    AtomicReference<@Nullable Bell> client = new AtomicReference<>();
    AtomicReference<@Nullable Bell> node = new AtomicReference<>();
    LocalRings rings = new LocalRings();
    return new Pair(
        new LocalLink(memory.retain(), MemoryLink.End.CLIENT, new Direct(client, node), rings),
        new LocalLink(memory, MemoryLink.End.NODE, new Direct(node, client), rings));
  }

  /** A doorbell that calls the other end's bell directly. */
  private record Direct(AtomicReference<@Nullable Bell> own, AtomicReference<@Nullable Bell> peer)
      implements Doorbell {
    @Override
    public void attach(Bell bell) {
      own.set(bell);
    }

    @Override
    public void ring() {
      Bell bell = peer.get();
      if (bell != null) {
        bell.ring();
      }
    }

    @Override
    public boolean isPeerGone() {
      return false;
    }

    @Override
    public void close() {
      own.set(null);
      ring();
    }
  }
}
