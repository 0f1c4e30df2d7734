package io.weft.replication.layout;

import java.util.ArrayList;
import java.util.List;

/**
 * One partition's line in the {@link Layout}. A name is empty where there is no such machine.
 *
 * @param group the identity of the partition's journal. It is 0 until a group has been founded and
 *     has elected a leader, and then never changes. No group serves clients before it is named
 *     here, so one that is founded in vain, or a second time, holds nothing and can be deleted.
 * @param since the layout's version in which the holders were last chosen
 * @param holders the machines that are to hold the partition, once any move is over
 * @param founder the holder that makes the first copy; empty once the group has had a leader
 * @param joining the holder to which a copy is moving
 * @param leaving the machine from which a copy is moving, which keeps it until the move is over
 * @param pinned the holder that an operator wants to lead
 */
public record Assignment(
    long group,
    long since,
    List<String> holders,
    String founder,
    String joining,
    String leaving,
    String pinned) {
  public Assignment {
    holders = holders.stream().sorted().toList();
  }

  public boolean isFounded() {
    return group != 0 && founder.isEmpty();
  }

  public boolean isMoving() {
    return !joining.isEmpty() || !leaving.isEmpty();
  }

  public boolean isKeptBy(String machine) {
    return holders.contains(machine) || leaving.equals(machine);
  }

  public Assignment pinnedTo(String machine) {
    return new Assignment(group, since, holders, founder, joining, leaving, machine);
  }

  Assignment foundedAs(long identity) {
    return new Assignment(identity, since, holders, "", "", "", pinned);
  }

  /** Begins to move a copy. Either name may be empty, which only adds or only drops one. */
  Assignment moving(String from, String to, long version) {
    List<String> next = new ArrayList<>(holders);
    next.remove(from);
    if (!to.isEmpty()) {
      next.add(to);
    }
    return new Assignment(group, version, next, "", to, from, pinned.equals(from) ? "" : pinned);
  }

  /** Gives up the move, so that the copy which was to leave stays. */
  Assignment turnedBack(long version) {
    Assignment back = moving(joining, leaving, version);
    return new Assignment(group, version, back.holders, "", "", joining, back.pinned);
  }

  Assignment arrived() {
    return new Assignment(group, since, holders, "", "", "", pinned);
  }
}
