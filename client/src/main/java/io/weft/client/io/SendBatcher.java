package io.weft.client.io;

import io.weft.client.engine.Engines;

/**
 * Decides when sent messages are written to the link. A send after a pause is written at once.
 * Sends that follow closely are batched by time: a write to a healthy node never blocks, so batches
 * would not form by themselves.
 */
final class SendBatcher {
  private static final int BATCH = 32 * 1024;

  /**
   * The batch size for a long stream. It needs fewer system calls, and still fits one loopback
   * packet.
   */
  private static final int STREAM_BATCH = 60 * 1024;

  private static final long SHORTEST_PAUSE = 5_000;
  private static final long LONGEST_PAUSE = 2_000_000;

  /**
   * Once full batches outnumber single writes by this many, the sends count as a stream, whose
   * sender is expected to fill and flush the next batch itself.
   */
  private static final int STREAM = 8;

  private final Engines engines;
  private final IoLoop ioLoop;
  private long writtenAt;
  private long writeCost;
  private int packed;
  private boolean waited = true;
  private int fullBatches;
  private long reading;
  private long looksAtReading = -1;

  /**
   * The bytes that the link refused at the last flush. Retrying them at each send would be futile.
   */
  private int refused;

  SendBatcher(Engines engines, IoLoop ioLoop) {
    this.engines = engines;
    this.ioLoop = ioLoop;
  }

  /** The caller is about to wait for the node, so its next send starts no burst. */
  void onWait() {
    waited = true;
  }

  /** Whether frames are being held back for those that follow. */
  boolean isPacking() {
    return packed > 0 && !waited && engines.pending() >= packed;
  }

  /**
   * Returns a cached time of day, since reading the clock would be a sixth of the cost of a batched
   * send. Each such send schedules a turn of the I/O thread, and the cached value is used until
   * that turn.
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
    int pending = engines.pending();
    refused = Math.min(refused, pendingBefore);
    if (pending - refused >= (fullBatches < STREAM ? BATCH : STREAM_BATCH)) {
      engines.flush();
      ioLoop.turn();
      fullBatches = Math.min(2 * STREAM, fullBatches + 1);
      refused = engines.pending();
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

  /**
   * Schedules the I/O thread's flush. A stream gets the longer delay, since waking that thread ten
   * thousand times a second would take a tenth of the stream's time.
   */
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
    engines.flush();
    writtenAt = System.nanoTime();
    // The estimate falls at once but rises slowly, since a slow write may only have been
    // pre-empted.
    writeCost = Math.min(writtenAt - now, writeCost + writeCost / 4 + 1000);
    looksAtReading = -1;
    packed = 0;
    ioLoop.afterFlush();
  }
}
