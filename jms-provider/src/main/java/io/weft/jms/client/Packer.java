package io.weft.jms.client;

import io.weft.jms.engine.Engine;

/**
 * Decides when sent frames leave. One after a pause is written at once. Those that follow closely
 * are packed, since a write to a healthy peer never blocks, and writing each would never pack any.
 */
final class Packer {
  private static final int BATCH = 32 * 1024;
  private static final long SHORTEST_PAUSE = 5_000;
  private static final long LONGEST_PAUSE = 2_000_000;

  private final Engine engine;
  private final Pump pump;
  private long writtenAt;
  private long writeCost;
  private int packed;
  private boolean waited = true;

  Packer(Engine engine, Pump pump) {
    this.engine = engine;
    this.pump = pump;
  }

  /** The caller is about to wait for the node, so its next send starts no burst. */
  void onWait() {
    waited = true;
  }

  /** Whether frames are being held back for those that follow. */
  boolean isPacking() {
    return packed > 0 && !waited && engine.pending() >= packed;
  }

  /** Sends the frames that have just been written, now or soon. */
  void onWritten(int pendingBefore) {
    int pending = engine.pending();
    if (pending >= BATCH) {
      engine.flush();
      pump.turn();
      pump.lookWithin(Pump.SOON);
      writtenAt = System.nanoTime();
      packed = 0;
    } else if (!waited && packed > 0 && pendingBefore >= packed) {
      packed = pending;
      pump.lookWithin(Pump.SOON);
    } else {
      writeUnlessClose(pending);
    }
    waited = false;
  }

  private void writeUnlessClose(int pending) {
    long now = System.nanoTime();

    if (!waited
        && now - writtenAt < Math.max(SHORTEST_PAUSE, Math.min(4 * writeCost, LONGEST_PAUSE))) {
      packed = pending;
      pump.lookWithin(Pump.SOON);
      return;
    }
    engine.flush();
    writtenAt = System.nanoTime();
    // Follows a cheaper write at once, and a dearer one slowly: it may only have been pre-empted.
    writeCost = Math.min(writtenAt - now, writeCost + writeCost / 4 + 1000);
    packed = 0;
    pump.afterFlush();
  }
}
