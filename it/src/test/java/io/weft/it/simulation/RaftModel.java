package io.weft.it.simulation;

import io.weft.node.journal.LogPosition;
import io.weft.replication.journal.Change;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Stands in for one replica's Ratis server: a log that is durable only as far as it is synced,
 * terms, elections and commitment. A vote, or an append with its answer, is one step. The log is
 * never purged, and the group never changes.
 */
final class RaftModel {
  /** The log starts with this entry, which every journal has from its founder. */
  static final LogPosition FOUNDING = new LogPosition(1, 1);

  private final List<Entry> log = new ArrayList<>();
  private final Map<RaftModel, Integer> matched = new LinkedHashMap<>();
  private final List<RaftModel> group;
  private final World world;
  private final BooleanSupplier isRunning;
  private final int slowestMillis;

  private long term = FOUNDING.term();
  private int synced = 1;
  private int committed;
  private boolean leads;

  /** When a follower stands for election, or a leader that hears no majority steps down. */
  private long patientUntil;

  private long isolatedUntil;
  private long nextSync;
  private long nextAppend;

  /** The entries of two logs are the same if they are the same object. */
  static final class Entry {
    final long term;
    final List<ByteBuffer> change;

    /** Its proposer was told that it had failed. */
    boolean isInDoubt;

    Entry(long term, Change change) {
      this.term = term;
      this.change = change.take(0, change.size());
    }
  }

  /** Joins a group that has not started. */
  RaftModel(World world, List<RaftModel> group, BooleanSupplier isRunning) {
    this.world = world;
    this.group = group;
    this.isRunning = isRunning;
    slowestMillis = world.anyOf(2, 10, 30);
    log.add(group.isEmpty() ? new Entry(term, new Change(0)) : group.get(0).entry(1));
    group.add(this);
  }

  /** The term in which it believes that it leads, or 0. */
  long leadingTerm() {
    return leads ? term : 0;
  }

  int lastIndex() {
    return log.size();
  }

  /** The last entry that may be applied. */
  int applicable() {
    return Math.min(committed, synced);
  }

  Entry entry(int index) {
    return log.get(index - 1);
  }

  /** Appends to a leader's log. */
  Entry propose(Change change) {
    log.add(new Entry(term, change));
    return entry(log.size());
  }

  /** Cuts it off from the other replicas, but not from its clients. */
  void isolate(int millis) {
    isolatedUntil = world.millis() + millis;
  }

  /** The term is on disk, and so is any part of the log's unsynced end. */
  void onDown(boolean isPowerCut) {
    if (isPowerCut) {
      truncate(world.between(synced, log.size()));
    }
    committed = 0;
    follow(term);
  }

  void step() {
    if (world.millis() >= nextSync) {
      nextSync = later();
      synced = log.size();
    }
    if (leads && world.millis() >= nextAppend) {
      nextAppend = later();
      replicate();
    } else if (!leads && world.millis() >= patientUntil) {
      stand();
    }
  }

  private long later() {
    return world.millis() + world.upTo(slowestMillis) - 1;
  }

  private List<RaftModel> reachable() {
    return group.stream()
        .filter(other -> other != this && other.isRunning.getAsBoolean())
        .filter(other -> world.millis() >= Math.max(isolatedUntil, other.isolatedUntil))
        .toList();
  }

  private void follow(long newTerm) {
    term = newTerm;
    leads = false;
    patientUntil = world.millis() + world.between(150, 600);
  }

  private void stand() {
    follow(term);
    List<RaftModel> voters = reachable().stream().filter(this::isAsRecentAs).toList();
    if (voters.size() >= group.size() / 2) {
      voters.forEach(voter -> term = Math.max(term, voter.term));
      term++;
      voters.forEach(voter -> voter.follow(term));
      leads = true;
      matched.clear();
      propose(new Change(0));
      world.note(Event.LEADER_ELECTED, "in term " + term);
    }
  }

  private boolean isAsRecentAs(RaftModel other) {
    long newer = entry(lastIndex()).term - other.entry(other.lastIndex()).term;
    return newer > 0 || (newer == 0 && lastIndex() >= other.lastIndex());
  }

  private void replicate() {
    List<RaftModel> followers = reachable();
    for (RaftModel follower : followers) {
      if (follower.term > term) {
        follow(follower.term);
        return;
      } else if (!world.oneIn(4)) {
        matched.put(follower, follower.append(this));
      }
    }
    matched.put(this, synced);
    for (int index : matched.values()) {
      long copies = matched.values().stream().filter(each -> each >= index).count();
      if (copies > group.size() / 2 && entry(index).term == term) {
        committed = Math.max(committed, index);
      }
    }
    if (followers.size() >= group.size() / 2) {
      patientUntil = world.millis() + world.between(300, 3000);
    } else if (world.millis() >= patientUntil) {
      follow(term);
    }
  }

  /** Makes this log the leader's, and returns how much of it is on disk. */
  private int append(RaftModel leader) {
    follow(leader.term);
    int common = Math.min(lastIndex(), leader.lastIndex());
    while (entry(common) != leader.entry(common)) {
      common--;
    }
    world.check(common >= applicable(), "The model of Raft lost a committed entry", common + 1);
    if (log.subList(common, lastIndex()).stream().anyMatch(entry -> entry.isInDoubt)) {
      world.note(Event.FAILED_PROPOSAL_DROPPED, "after " + common);
    }
    truncate(common);
    log.addAll(leader.log.subList(common, leader.lastIndex()));
    committed = Math.max(committed, leader.committed);
    return synced;
  }

  private void truncate(int length) {
    log.subList(length, log.size()).clear();
    synced = Math.min(synced, length);
  }
}
