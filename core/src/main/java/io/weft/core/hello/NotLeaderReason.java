package io.weft.core.hello;

import java.util.List;

/**
 * What a replica that does not lead tells a client.
 *
 * @param reason the end of a sentence for users
 * @param hasLeader whether the replica knows a leader
 * @param leader the leader's address for clients, as HOST:PORT, or empty if it is not known
 * @param replicas the addresses of all the replicas that are known
 */
public record NotLeaderReason(
    String reason, boolean hasLeader, String leader, List<String> replicas) {}
