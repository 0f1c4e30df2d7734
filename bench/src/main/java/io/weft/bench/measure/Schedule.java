package io.weft.bench.measure;

import java.time.Duration;

/**
 * How long something runs.
 *
 * @param measured the time of all the rounds together
 */
public record Schedule(Duration warmUp, Duration measured, int rounds) {
  public Duration round() {
    return measured.dividedBy(rounds);
  }

  public Duration total() {
    return warmUp.plus(measured);
  }

  /** For a second measurement in processes that this one has warmed up: half as long. */
  public Schedule sequel() {
    return new Schedule(round().dividedBy(2), measured.dividedBy(2), rounds);
  }

  String encode() {
    return warmUp + " " + measured + " " + rounds;
  }

  static Schedule decode(String text) {
    String[] parts = text.split(" ", -1);
    return new Schedule(
        Duration.parse(parts[0]), Duration.parse(parts[1]), Integer.parseInt(parts[2]));
  }
}
