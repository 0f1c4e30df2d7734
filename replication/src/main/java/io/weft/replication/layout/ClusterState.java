package io.weft.replication.layout;

import java.util.Map;
import java.util.Set;

/**
 * What the controller knows at one moment. A machine that has only just fallen silent is in none of
 * the sets.
 *
 * @param up the machines that report
 * @param steady those that have reported for a while without a break
 * @param lost the machines that have been silent for long
 * @param groups the state of each partition that has a leader
 * @param overdue the partitions whose founding has taken too long
 */
public record ClusterState(
    Set<String> up,
    Set<String> steady,
    Set<String> lost,
    Map<Integer, GroupState> groups,
    Set<Integer> overdue) {}
