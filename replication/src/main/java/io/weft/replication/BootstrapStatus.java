package io.weft.replication;

import io.weft.core.codec.RecordCodec;
import java.util.List;

/**
 * What a replica tells another that has yet to join a group.
 *
 * @param replicaList written as the setting {@code replicas} is
 * @param group the identity of its group's journal, or 0
 */
public record BootstrapStatus(String name, String replicaList, Stage stage, long group) {
  static final RecordCodec<BootstrapStatus> CODEC =
      new RecordCodec<>(List.of(BootstrapStatus.class));

  /** How far it has come. Add new ones at the end. */
  public enum Stage {
    EMPTY,
    /** It is empty, and will found a group unless it finds a reason not to. */
    CLAIMING,
    /** It has a single node's journal, with which it will found the group. */
    BRINGING,
    /** It has founded a group that has never held an election, and so has confirmed nothing. */
    FOUNDER,
    /** It belongs to a group, and knows no leader. Its roster may be out of date. */
    MEMBER,
    /** It belongs to a group that has a leader. */
    LED
  }

  boolean hasGroup() {
    return group != 0;
  }
}
