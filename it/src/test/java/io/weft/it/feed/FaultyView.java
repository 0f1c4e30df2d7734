package io.weft.it.feed;

import io.weft.core.transport.RingView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;

/** A view of a ring that misleads its reader in one way. */
final class FaultyView implements RingView {
  enum Fault {
    /** It says that it hears no notices. */
    DEAF,
    /** It loses every notice, and does not say so. */
    DROPS_NOTICES,
    FORGES_HEADS,
    TEARS_READS
  }

  private final Random random = new Random(1);
  private final RingView real;
  private final Fault fault;
  private int chances;
  private int faults;

  FaultyView(RingView real, Fault fault) {
    this.real = real;
    this.fault = fault;
  }

  int faults() {
    return faults;
  }

  /** The first chance is always taken, so that no run is without a fault. */
  private boolean strikes(Fault kind, int oneIn) {
    boolean strikes = fault == kind && chances++ % oneIn == 0;
    faults += strikes ? 1 : 0;
    return strikes;
  }

  @Override
  public long head() {
    long head = real.head();
    if (strikes(Fault.DEAF, 1) || strikes(Fault.DROPS_NOTICES, 1)) {
      return 0;
    }
    return strikes(Fault.FORGES_HEADS, 3) ? head + (1L << random.nextInt(16)) : head;
  }

  @Override
  public void forgetHead() {
    real.forgetHead();
  }

  @Override
  public boolean hearsNotices() {
    return fault != Fault.DEAF && real.hearsNotices();
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    int count = real.read(position, into);
    if (count > 0 && strikes(Fault.TEARS_READS, 2)) {
      int index = into.position() - 1 - random.nextInt(count);
      into.put(index, (byte) ~into.get(index));
    }
    return count;
  }

  @Override
  public void close() {
    real.close();
  }
}
