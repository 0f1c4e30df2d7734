package io.weft.bench.measure;

import io.weft.core.settings.Printable;

/**
 * How a measurement ended.
 *
 * @param cause why there are no figures, or empty
 */
public record Outcome(Status status, String cause, Figures figures) {
  /** Only a failure fails the run. */
  public enum Status {
    MEASURED,
    SKIPPED,
    FAILED
  }

  public static Outcome measured(Figures figures) {
    return new Outcome(Status.MEASURED, "", figures);
  }

  public static Outcome skipped(String cause) {
    return new Outcome(Status.SKIPPED, cause, Figures.NONE);
  }

  public static Outcome failed(Throwable cause) {
    return new Outcome(
        Status.FAILED, Printable.reason(cause).replaceAll("\\s+", " "), Figures.NONE);
  }
}
