package io.weft.node.metric;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.NodeSnapshot.Replica.Role;

/** The role, in its replica group, of the node that made a snapshot. */
public enum ReplicaStatus {
  /** A single node. */
  ALONE,
  LEADING,
  FOLLOWING,
  /** It knows the leader, but does not count towards a majority. */
  OUTSIDE,
  LEADERLESS,
  /** It has gathered the snapshot from the leaders of several partitions. */
  PARTITIONED;

  private static final long SILENT_MILLIS = 2000;
  private static final long BEHIND_CHANGES = 1000;

  public static ReplicaStatus of(NodeSnapshot snapshot) {
    if (snapshot.replicas().isEmpty()) {
      return ALONE;
    }
    if (!snapshot.partitions().isEmpty()) {
      return snapshot.partitions().stream().anyMatch(Partition::up) ? PARTITIONED : LEADERLESS;
    }
    if (snapshot.replicas().stream().noneMatch(row -> row.role() == Role.LEADER)) {
      return LEADERLESS;
    }
    return snapshot.replicas().stream()
        .filter(row -> row.self() && row.role() != Role.JOINING)
        .map(row -> row.role() == Role.LEADER ? LEADING : FOLLOWING)
        .findFirst()
        .orElse(OUTSIDE);
  }

  /** Whether the snapshot has destinations and clients. */
  public boolean serves() {
    return this == ALONE || this == LEADING || this == PARTITIONED;
  }

  /**
   * Whether a node in this role expects to hear from that replica, and so knows how long it has
   * been silent.
   */
  public boolean listensTo(Replica row) {
    return this == PARTITIONED
        || (!row.self() && (this == LEADING || this == LEADERLESS || row.role() == Role.LEADER));
  }

  public static boolean isSilent(Replica row) {
    return row.silentMillis() > SILENT_MILLIS;
  }

  public static boolean isBehind(Replica row) {
    return row.lag() > BEHIND_CHANGES;
  }
}
