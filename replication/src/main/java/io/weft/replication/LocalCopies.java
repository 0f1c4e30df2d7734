package io.weft.replication;

import io.weft.core.wait.Quietly;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.partition.Partitions;
import io.weft.replication.folder.CopyEraser;
import io.weft.replication.journal.Threads;
import io.weft.replication.raft.RatisDivision;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The copies of partitions on this machine. The first partition always has an entry, if need be an
 * empty one, since that locks the data folder. One thread opens and closes them; any may read.
 */
final class LocalCopies implements AutoCloseable {
  private final Map<Integer, GroupMember> members = new ConcurrentSkipListMap<>();
  private final MachineContext machine;

  /** Locks the data folder. The exception's message is for users. */
  LocalCopies(MachineContext machine) throws IOException {
    this.machine = machine;
    members.put(Partitions.FIRST, new GroupMember(machine, Partitions.FIRST));
  }

  GroupMember first() {
    return Objects.requireNonNull(members.get(Partitions.FIRST));
  }

  @Nullable GroupMember get(int partition) {
    return members.get(partition);
  }

  Collection<GroupMember> all() {
    return members.values();
  }

  /** The copy that belongs to the group with this identity, if there is one. */
  Optional<GroupMember> ofGroup(long group) {
    for (GroupMember each : members.values()) {
      if (group != 0 && each.group() == group) {
        return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  /** Returns a partition's copy, and locks or makes its folder if that has not been done. */
  GroupMember open(int partition) throws IOException {
    GroupMember member = members.get(partition);
    if (member == null) {
      member = new GroupMember(machine, partition);
      members.put(partition, member);
    }
    return member;
  }

  /** Closes a copy, and deletes its files if so asked. */
  void close(GroupMember member, boolean isErased) throws IOException {
    member.close();
    if (isErased) {
      CopyEraser.erase(PartitionFolders.of(machine.data(), member.partition), member.partition);
    }
    if (member.partition == Partitions.FIRST) {
      members.put(Partitions.FIRST, new GroupMember(machine, Partitions.FIRST));
    } else {
      members.remove(member.partition);
    }
  }

  /** Hands over each lead, all at once, so that no election time-out need pass. */
  void handOver() {
    inParallel(
        "weft-replica-hand-over",
        each -> {
          RatisDivision raft = each.raft();
          if (raft != null && raft.leadingTerm() != 0) {
            Quietly.close(raft::handOver);
          }
        });
  }

  /** Closes them all at once, since Ratis takes up to a second for each. */
  @Override
  public void close() {
    inParallel("weft-replica-close", GroupMember::close);
  }

  private void inParallel(String name, Consumer<GroupMember> work) {
    List<Thread> others =
        members.values().stream()
            .filter(each -> each.partition != Partitions.FIRST)
            .map(each -> Threads.daemon(name, () -> work.accept(each)))
            .toList();
    others.forEach(Thread::start);
    work.accept(first());
    others.forEach(thread -> Quietly.join(thread, Long.MAX_VALUE));
  }
}
