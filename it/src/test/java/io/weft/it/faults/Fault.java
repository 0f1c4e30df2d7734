package io.weft.it.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The kinds of harm that the {@link Saboteur} does. */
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
  ALL_KILLED;

  /** Goes in rounds that have each kind once. The first are a kill, a freeze and two cuts. */
  static List<Fault> plan(int count, Random random) {
    List<Fault> plan = new ArrayList<>();
    while (plan.size() < count) {
      List<Fault> round = new ArrayList<>(List.of(values()));
      Collections.shuffle(round.subList(plan.isEmpty() ? 4 : 0, round.size()), random);
      plan.addAll(round);
    }
    return plan.subList(0, count);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
