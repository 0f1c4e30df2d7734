package io.weft.bench.report;

import io.weft.bench.measure.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * What a measurement is of.
 *
 * @param row the workload's title; only subjects in one row are compared
 * @param baseline the subject that is this one at a tenth of its scale, without replicas, within
 *     one partition, or without a node
 */
public record Label(
    String row,
    String subject,
    Role role,
    @Nullable String baseline,
    String settings,
    Schedule schedule) {
  /** What a subject is to the comparison. */
  public enum Role {
    WEFT,
    PEER,
    FLOOR
  }
}
