package io.weft.rdma.feed;

import io.weft.rdma.cm.Memberships;

/**
 * The layout of a notice, in little-endian order.
 *
 * <pre>
 *  0  long  the node's incarnation
 *  8  long  the ring's id
 * 16  long  its head
 * </pre>
 */
final class Notice {
  static final int INCARNATION = 0;
  static final int RING = 8;
  static final int HEAD = 16;
  static final int SIZE = 24;

  private Notice() {}

  /** The group for a ring's notices. Ids are consecutive, so one node's rings spread evenly. */
  static int groupOf(long incarnation, long ring) {
    return Math.floorMod(incarnation + ring, Memberships.GROUPS);
  }
}
