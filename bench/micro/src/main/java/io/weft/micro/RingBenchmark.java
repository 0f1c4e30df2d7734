package io.weft.micro;

import io.weft.core.feed.Feed;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/**
 * Measures appending records to a topic's ring and reading them back. It runs on one thread, so
 * there is no traffic between cores.
 */
public class RingBenchmark extends Nanoseconds {
  private static final int BATCH = 64;

  @Param({"128", "4096"})
  public int size;

  private final Log log = new Log(1 << 20);
  private final Feed feed = log.subscribe((keep, from, until) -> {});
  private byte[] message = new byte[0];

  @Setup
  public void makeMessage() {
    message = new byte[size];
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void append() {
    for (int i = 0; i < BATCH; i++) {
      log.append(message);
    }
    log.publish();
  }

  /** The subscriber copies the records and checks each one. */
  @Benchmark
  @OperationsPerInvocation(BATCH)
  public long appendAndRead() throws IOException {
    append();
    for (int i = 0; i < BATCH; i++) {
      if (feed.peek() < 0) {
        throw new IllegalStateException("A record that was published cannot be read");
      }
      feed.advance();
    }
    return feed.position();
  }
}
