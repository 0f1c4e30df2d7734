package io.weft.node.admin;

/** Whose destinations, clients and metrics a snapshot has. Each has a row for every partition. */
public enum SnapshotScope {
  /** Those of all partitions. */
  CLUSTER,
  /** Those of the partitions that this machine leads, so that all machines' snapshots add up. */
  MACHINE
}
