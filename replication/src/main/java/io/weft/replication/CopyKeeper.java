package io.weft.replication;

import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Deadline;
import io.weft.node.ProcessShare;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.partition.Partitions;
import io.weft.replication.BootstrapStatus.Stage;
import io.weft.replication.layout.Assignment;
import io.weft.replication.layout.Layout;
import io.weft.replication.raft.RatisServer;
import io.weft.replication.wire.PeerClient;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes this machine's copies those that the layout gives it: founds, joins, restarts and deletes
 * them. For the replica's thread.
 */
final class CopyKeeper {
  private static final Logger LOG = System.getLogger("io.weft.replication");

  /** The least time between two restarts of a copy whose group does not list it yet. */
  private static final long RESTART_MILLIS = 1000;

  private final Map<Integer, LeadKeeper> keepers = new HashMap<>();
  private final Map<Integer, Deadline> nextRestart = new HashMap<>();

  /** The machines that have not answered in this step, and are not asked again in it. */
  private final Set<String> silent = new HashSet<>();

  private final MachineContext machine;
  private final LocalCopies copies;
  private final RatisServer server;
  private final ReplicaFrontEnd frontEnd;
  private final Directions directions;
  private long version;

  CopyKeeper(
      MachineContext machine,
      LocalCopies copies,
      RatisServer server,
      ReplicaFrontEnd frontEnd,
      Directions directions) {
    this.machine = machine;
    this.copies = copies;
    this.server = server;
    this.frontEnd = frontEnd;
    this.directions = directions;
  }

  /** The keeper of a copy that has a group. */
  LeadKeeper keeperOf(GroupMember member) {
    return keepers.computeIfAbsent(
        member.partition, unused -> new LeadKeeper(machine, member, frontEnd, directions));
  }

  /** Starts the copies that are on the disk, and asks no other machine. */
  void recover(Layout layout) throws IOException {
    silent.addAll(layout.machines().names());
    follow(layout);
  }

  /** It may block, for the disk or another machine. */
  void follow(Layout layout) throws IOException {
    List<Integer> kept = layout.keptBy(machine.name());
    if (layout.version() != version) {
      version = layout.version();
      machine.share().setCopies(kept.size());
      warnOfSmallHeap(kept.size());
      frontEnd.route(layout.count());
      // So that the folder never passes for a single node's with fewer partitions.
      PartitionFolders.recordCount(machine.data(), layout.announced());
      for (int partition = 0; partition < layout.count(); partition++) {
        if (!kept.contains(partition)) {
          drop(partition, layout.of(partition));
        }
      }
    }
    for (int partition : kept) {
      keep(copies.open(partition), layout);
    }
    silent.clear();
  }

  private static void warnOfSmallHeap(int copies) {
    try {
      ProcessShare.checkHeap(copies);
    } catch (IOException e) {
      LogOnce.warn("This replica holds too many copies. " + e.getMessage());
    }
  }

  private void drop(int partition, Assignment assigned) throws IOException {
    if (!Files.exists(PartitionFolders.of(machine.data(), partition))) {
      return;
    }
    GroupMember member = copies.open(partition);
    boolean isEmpty = member.group() == 0 && !member.journal.exists();
    if (isEmpty && partition == Partitions.FIRST) {
      return;
    }
    boolean isOwn = member.group() != 0 && member.group() == assigned.group();
    if (!isEmpty && !isOwn && member.attempt().isEmpty()) {
      throw foreign(member);
    }
    close(member, true);
    LOG.log(Level.INFO, "This replica has deleted its copy of the partition " + partition);
  }

  private static IOException foreign(GroupMember member) {
    return new IOException(
        "The folder %s has a journal that is not that of the cluster's partition %d. Move it away."
            .formatted(member.folder, member.partition));
  }

  private void close(GroupMember member, boolean isErased) throws IOException {
    LeadKeeper keeper = keepers.remove(member.partition);
    if (keeper != null) {
      keeper.retire();
    }
    copies.close(member, isErased);
  }

  private void keep(GroupMember member, Layout layout) throws IOException {
    Assignment assigned = layout.of(member.partition);
    boolean isNamed = assigned.group() != 0 && assigned.group() == member.group();
    OptionalLong attempt = member.attempt();
    if (attempt.isPresent() && isNamed) {
      member.endAttempt();
    } else if (attempt.isPresent()) {
      if (assigned.group() != 0 || attempt.getAsLong() != assigned.since()) {
        close(member, true);
        return;
      }
    } else if (member.group() != 0 && !isNamed) {
      throw foreign(member);
    }
    if (member.group() == 0) {
      enter(member, layout);
    } else if (member.raft() == null) {
      member.recover(server);
    }
    if (member.raft() != null) {
      run(member, assigned);
    }
  }

  private void run(GroupMember member, Assignment assigned) throws IOException {
    LeadKeeper keeper = keeperOf(member);
    if (keeper.start()) {
      member.folder.upgrade();
    }
    Deadline restart = nextRestart.get(member.partition);
    // Its group has given up on adding it, or this machine's layout is behind.
    if (keeper.isDismissed()
        && assigned.holders().contains(machine.name())
        && (restart == null || restart.hasPassed())) {
      nextRestart.put(member.partition, Deadline.afterMillis(RESTART_MILLIS));
      close(member, false);
    }
  }

  /**
   * Founds or joins a partition's group. A group that the layout names is founded only by the
   * machine that has its journal already, so never by one that has been emptied.
   */
  private void enter(GroupMember member, Layout layout) throws IOException {
    Assignment assigned = layout.of(member.partition);
    ReplicaList holders = layout.holdersOf(member.partition);
    long journal = member.recoverUnjoined();
    boolean isFounder = assigned.founder().equals(machine.name());
    if (isFounder && journal != 0 && journal == assigned.group()) {
      member.found(server, holders);
    } else if (journal != 0 && member.attempt().isEmpty()) {
      throw foreign(member);
    } else if (isFounder && assigned.group() == 0) {
      member.beginAttempt(assigned.since());
      member.found(server, holders);
    } else if (assigned.isFounded() && holders.contains(machine.name())) {
      member.join(server, assigned.group(), holders, false);
    } else if (!assigned.isFounded()) {
      joinUnfounded(member, layout);
    }
  }

  /** An empty copy may vote at once only while its founder has never held an election. */
  private void joinUnfounded(GroupMember member, Layout layout) throws IOException {
    Assignment assigned = layout.of(member.partition);
    List<String> asked = new ArrayList<>(List.of(assigned.founder()));
    if (assigned.group() != 0) {
      asked.addAll(assigned.holders());
    }
    for (String other : asked.stream().distinct().toList()) {
      BootstrapStatus status =
          other.equals(machine.name()) ? null : ask(other, member.partition, layout);
      if (status != null
          && status.hasGroup()
          && (assigned.group() == 0 || assigned.group() == status.group())) {
        if (assigned.group() == 0) {
          member.beginAttempt(assigned.since());
        }
        ReplicaList holders = layout.holdersOf(member.partition);
        member.join(server, status.group(), holders, status.stage() == Stage.FOUNDER);
        return;
      }
    }
  }

  private @Nullable BootstrapStatus ask(String other, int partition, Layout layout) {
    if (silent.contains(other)) {
      return null;
    }
    try (PeerClient client =
        machine.dialer().newClient(other, layout.machines().endpointOf(other))) {
      long since = layout.of(partition).since();
      return BootstrapStatus.CODEC.read(
          client.call(
              RpcKind.COPY_STATUS, layout.cluster(), out -> out.putInt(partition).putLong(since)));
    } catch (IOException | MalformedException e) {
      silent.add(other);
      return null;
    }
  }

  /** Returns once no lead is changing. */
  void stop() {
    keepers.values().forEach(LeadKeeper::stop);
  }
}
