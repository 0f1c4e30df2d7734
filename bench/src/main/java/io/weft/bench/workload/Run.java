package io.weft.bench.workload;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Schedule;

/**
 * What the senders and the receivers are given for one run of a workload.
 *
 * @param argument has the meaning that the {@link Workload} gives it
 * @param cpu is read by the senders, who keep the schedule
 */
public record Run(Schedule schedule, int argument, Coordination coordination, CpuMeter cpu) {}
