package io.weft.it.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The kinds of harm that the {@link Saboteur} does. The leader and the follower are those of one
 * partition, and the harm is done to their whole machine. Those after {@link #ALL_KILLED} are only
 * for a cluster.
 */
enum Fault {
  LEADER_KILLED,
  /** Until another leads. */
  LEADER_FROZEN,
  /** From the other replicas, while the clients still reach it. */
  LEADER_CUT,
  /** Its packets reach the other replicas, and theirs do not reach it. */
  LEADER_DEAF,
  /** From the clients too, except for those that share its memory. */
  LEADER_ISOLATED,
  /** It cannot call the other replicas, though they can call it. */
  LEADER_MUTE,
  /** Frozen for less than an election takes. */
  LEADER_PAUSED,
  LEADER_TERMINATED,
  FOLLOWER_KILLED,
  FOLLOWER_CUT,
  /** The leader cannot call it, though it can call both others and ask for their votes. */
  FOLLOWER_UNCALLED,
  /** Killed, and started with an empty folder. */
  FOLLOWER_EMPTIED,
  /** No replica reaches another, for a moment. */
  ALL_CUT,
  ALL_KILLED,
  /** No holder of one partition reaches another, while the other machines reach them all. */
  HOLDERS_CUT,
  /** The leader and a follower, so that some partitions have no majority and others have one. */
  TWO_KILLED,
  /** By {@code weft replica lead}. */
  LEAD_MOVED,
  /** By {@code weft replica remove}, and then added again with an empty folder. */
  LEADER_REPLACED,
  /** Killed, then removed, and added again with an empty folder. */
  DEAD_LEADER_REPLACED,
  /** While a follower is being removed, and again while that is being added. */
  LEADER_KILLED_AS_COPIES_MOVE;

  /**
   * Goes in rounds that have each kind once. A group's first are a kill, a freeze and two cuts, and
   * a cluster's a lost majority, and a kill with a change of members.
   */
  static List<Fault> plan(Shape shape, int count, Random random) {
    boolean isGroup = shape == Shape.GROUP;
    List<Fault> kinds =
        List.copyOf(
            isGroup ? EnumSet.range(LEADER_KILLED, ALL_KILLED) : EnumSet.allOf(Fault.class));
    List<Fault> first = isGroup ? kinds.subList(0, 4) : List.of(HOLDERS_CUT, DEAD_LEADER_REPLACED);
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < count) {
      List<Fault> round = new ArrayList<>(kinds);
      if (plan.isEmpty()) {
        round.removeAll(first);
        plan.addAll(first);
      }
      Collections.shuffle(round, random);
      plan.addAll(round);
    }
    return plan.subList(0, count);
  }

  /** Whether it must wait until every copy has caught up, and none is moving. */
  boolean needsSoundCopies() {
    return this == FOLLOWER_EMPTIED || compareTo(ALL_KILLED) > 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
