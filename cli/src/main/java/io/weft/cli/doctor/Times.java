package io.weft.cli.doctor;

/**
 * How long the doctor's steps take.
 *
 * @param limitMillis the most for one step, besides the time for which it measures
 * @param figureMillis the time for which each figure is measured
 */
public record Times(long limitMillis, long figureMillis) {}
