package io.weft.cli.doctor;

import io.weft.core.wait.Deadline;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.Arrays;

/** The times of a repeated operation, in microseconds. */
record RoundTrips(double median, double percentile99, double mean) {
  private static final int MOST_SAMPLES = 200_000;

  /** An operation that returns when its answer has come. */
  interface Trip {
    void make() throws IOException, JMSException;
  }

  /** Repeats a trip for about so long, of which the first half only warms the JVM up. */
  static RoundTrips measure(long millis, Trip trip) throws IOException, JMSException {
    long[] nanos = new long[MOST_SAMPLES];
    sample(millis / 2, trip, nanos);
    return of(Arrays.copyOf(nanos, sample(millis / 2, trip, nanos)));
  }

  private static int sample(long millis, Trip trip, long[] nanos) throws IOException, JMSException {
    Deadline deadline = Deadline.afterMillis(millis);
    int count = 0;
    do {
      long start = System.nanoTime();
      trip.make();
      nanos[count++] = System.nanoTime() - start;
    } while (count < nanos.length && !deadline.hasPassed());
    return count;
  }

  /** Takes at least one sample. */
  static RoundTrips of(long... nanos) {
    long[] sorted = Arrays.stream(nanos).sorted().toArray();
    return new RoundTrips(
        sorted[sorted.length / 2] / 1e3,
        sorted[sorted.length * 99 / 100] / 1e3,
        Arrays.stream(sorted).average().orElseThrow() / 1e3);
  }

  /** How many trips a second follow one another. */
  double perSecond() {
    return 1e6 / mean;
  }
}
