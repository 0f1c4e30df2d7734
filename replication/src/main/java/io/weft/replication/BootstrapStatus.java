package io.weft.replication;

import io.weft.core.codec.Added;
import io.weft.core.codec.RecordCodec;
import java.util.Map;

/**
 * A replica's bootstrap state, as it reports it to a replica that has not yet joined a group.
 *
 * @param replicaList in the syntax of the setting {@code replicas}
 * @param group the identity of its group's journal, or 0 if it has no group
 * @param layout the text of its cluster's layout, or empty if there is one partition
 */
public record BootstrapStatus(
    String name, String replicaList, Stage stage, long group, @Added String layout) {
  public static final RecordCodec<BootstrapStatus> CODEC =
      RecordCodec.extensible(Map.of(1, BootstrapStatus.class));

  /** How far the replica has come in joining a group. Add new stages at the end. */
  public enum Stage {
    EMPTY,
    /**
     * The replica is empty, and will found a group unless a second round of queries shows a
     * conflict.
     */
    CLAIMING,
    /** The replica has a single node's journal, with which it will found the group. */
    BRINGING,
    /**
     * The replica has founded a group that has never held an election, and so has confirmed
     * nothing.
     */
    FOUNDER,
    /** The replica belongs to a group, and knows no leader. Its replica list may be out of date. */
    MEMBER,
    /** The replica belongs to a group that has a leader. */
    LED
  }

  BootstrapStatus(String name, String replicaList, Stage stage, long group) {
    this(name, replicaList, stage, group, "");
  }

  boolean hasGroup() {
    return group != 0;
  }
}
