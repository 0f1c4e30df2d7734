package io.weft.cli.doctor;

import java.util.Locale;

/**
 * One row of the doctor's figures.
 *
 * @param bytes the size of a message's body, or of a Read; for a ping, roughly its size
 * @param perSecond NaN if no rate was measured
 */
record Measurement(Kind kind, int bytes, RoundTrips trips, double perSecond) {
  /** What was measured. */
  enum Kind {
    PING,
    QUEUE,
    TOPIC,
    READ;

    String label() {
      return this == READ ? "Read" : name().toLowerCase(Locale.ROOT);
    }
  }
}
