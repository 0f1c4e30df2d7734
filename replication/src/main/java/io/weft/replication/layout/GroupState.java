package io.weft.replication.layout;

import java.util.List;

/**
 * What a partition's leader says of its Ratis group.
 *
 * @param group the identity of its journal
 * @param since the {@link Assignment#since} by which the leader acts
 * @param members the group's committed members; empty while they are being changed
 * @param ready the members that answer and have caught up, the leader among them
 */
public record GroupState(
    int partition,
    String leader,
    long term,
    long group,
    long since,
    List<String> members,
    List<String> ready) {}
