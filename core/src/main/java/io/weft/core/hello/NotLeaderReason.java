package io.weft.core.hello;

/**
 * What a replica that does not lead tells a client.
 *
 * @param reason the end of a sentence for users
 * @param hasLeader whether the replica knows a leader
 */
public record NotLeaderReason(String reason, boolean hasLeader) {}
