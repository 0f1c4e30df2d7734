package io.weft.jms.client;

import io.weft.jms.engine.Engine;

/**
 * Decides when sent frames leave. One after a pause is written at once. Those that follow closely
 * are packed, since a write to a healthy peer never blocks, and writing each would never pack any.
 */
final class SendBatcher {
  private static final int BATCH = 32 * 1024;

  /** A stream needs fewer system calls with this, which still fits one loopback packet. */
  private static final int STREAM_BATCH = 60 * 1024;

  private static final long SHORTEST_PAUSE = 5_000;
  private static final long LONGEST_PAUSE = 2_000_000;

  /**
   * With so many more full batches than lone writes, the sender is expected to flush the next one
   * too.
   */
  private static final int STREAM = 8;

  private final Engine engine;
  private final IoLoop ioLoop;
  private long writtenAt;
  private long writeCost;
  private int packed;
  private boolean waited = true;
  private int fullBatches;
  private long reading;
  private long looksAtReading = -1;

  /** What the link refused at the last flush; trying again at each send would be in vain. */
  private int refused;

  SendBatcher(Engine engine, IoLoop ioLoop) {
    this.engine = engine;
    this.ioLoop = ioLoop;
  }

  /** The caller is about to wait for the node, so its next send starts no burst. */
  void onWait() {
    waited = true;
  }

  /** Whether frames are being held back for those that follow. */
  boolean isPacking() {
    return packed > 0 && !waited && engine.pending() >= packed;
  }

  /**
   * Reading the clock would be a sixth of a packed send. Each such send has the I/O thread look in
   * soon, and a reading is good until it has.
   */
  long roughMillis() {
    if (waited || ioLoop.looks() != looksAtReading) {
      reading = System.currentTimeMillis();
      looksAtReading = ioLoop.looks();
    }
    return reading;
  }

  /** Sends the frames that have just been written, now or soon. */
  void onWritten(int pendingBefore) {
    int pending = engine.pending();
    refused = Math.min(refused, pendingBefore);
    if (pending - refused >= (fullBatches < STREAM ? BATCH : STREAM_BATCH)) {
      engine.flush();
      ioLoop.turn();
      fullBatches = Math.min(2 * STREAM, fullBatches + 1);
      refused = engine.pending();
      packed = refused;
      looksAtReading = -1;
      writtenAt = System.nanoTime();
      lookSoon();
    } else if (!waited && packed > 0 && pendingBefore >= packed) {
      packed = pending;
      lookSoon();
    } else {
      writeUnlessClose(pending);
    }
    waited = false;
  }

  /** Waking the I/O thread ten thousand times a second would take a tenth of a stream's time. */
  private void lookSoon() {
    ioLoop.lookWithin(fullBatches < STREAM ? IoLoop.SOON : IoLoop.LATER);
  }

  private void writeUnlessClose(int pending) {
    long now = System.nanoTime();

    if (!waited
        && now - writtenAt < Math.max(SHORTEST_PAUSE, Math.min(4 * writeCost, LONGEST_PAUSE))) {
      packed = pending;
      lookSoon();
      return;
    }
    fullBatches = now - writtenAt > LONGEST_PAUSE && !waited ? 0 : Math.max(0, fullBatches - 1);
    engine.flush();
    writtenAt = System.nanoTime();
    // Follows a cheaper write at once, and a dearer one slowly: it may only have been pre-empted.
    writeCost = Math.min(writtenAt - now, writeCost + writeCost / 4 + 1000);
    looksAtReading = -1;
    packed = 0;
    ioLoop.afterFlush();
  }
}
