package io.weft.replication;

import io.weft.core.settings.ReplicaList;
import io.weft.core.wait.Deadline;
import io.weft.replication.BootstrapStatus.Stage;
import io.weft.replication.folder.LayoutFile;
import io.weft.replication.layout.Layout;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the group for a replica that has none, by asking the others. One replica <em>founds</em> a
 * group with its journal, and the rest join it empty.
 *
 * <p>The founder is the one that has a single node's data, or else the first by name once all have
 * said that they are empty. This is not a consensus protocol, and need not be: a group is
 * identified by its journal, and replicas of two groups refuse each other. Any thread may call
 * {@link #status}; only one may call the other methods.
 */
final class ClusterBootstrap {
  /**
   * How long a replica with data waits for the remaining replicas, once a majority has answered.
   */
  private static final long GRACE_MILLIS = 5000;

  private static final Logger LOG = System.getLogger("io.weft.replication");

  private final Set<String> said = new HashSet<>();
  private final String name;
  private final ReplicaList replicaList;
  private final Function<String, Optional<BootstrapStatus>> ask;

  private volatile Stage stage;
  private Deadline grace = Deadline.NEVER;

  /** What a replica is to do. */
  sealed interface Decision {}

  record Wait() implements Decision {}

  record Found() implements Decision {}

  record Join(long group, boolean isVoter) implements Decision {}

  /** The replica is a machine of a cluster with several partitions, and is to follow its layout. */
  record Adopt(Layout layout) implements Decision {}

  /** There is such a cluster, and an operator has yet to add this machine to it. */
  record AwaitAdding() implements Decision {}

  /** Creates the bootstrap. {@code ask} may block, and returns empty for an unreachable replica. */
  ClusterBootstrap(
      String name,
      ReplicaList replicaList,
      boolean hasJournal,
      Function<String, Optional<BootstrapStatus>> ask) {
    this.name = name;
    this.replicaList = replicaList;
    this.ask = ask;
    stage = hasJournal ? Stage.BRINGING : Stage.EMPTY;
  }

  BootstrapStatus status() {
    return new BootstrapStatus(name, replicaList.toString(), stage, 0);
  }

  /**
   * Queries the other replicas, twice if this one is empty and would found the group. Throws, with
   * a message for users, if this replica cannot join them.
   */
  Decision decide() throws IOException {
    Decision decision = weigh(askAll());
    if (decision instanceof Found && stage == Stage.EMPTY) {
      // Each replica publishes its claim before it asks again, so of two concurrent claimants at
      // least one sees the other.
      stage = Stage.CLAIMING;
      decision = weigh(askAll());
      stage = decision instanceof Found ? stage : Stage.EMPTY;
    }
    return decision;
  }

  private List<BootstrapStatus> askAll() {
    return replicaList.without(name).names().stream()
        .flatMap(other -> ask.apply(other).stream())
        .toList();
  }

  private Decision weigh(List<BootstrapStatus> others) throws IOException {
    Optional<BootstrapStatus> member =
        others.stream()
            .filter(BootstrapStatus::hasGroup)
            .max(Comparator.comparing(BootstrapStatus::stage));
    if (member.isPresent()) {
      checkIsEmpty(member.get());
      Optional<Layout> layout = latestLayout(others);
      return layout.isPresent() ? adopt(layout.get()) : join(member.get(), others);
    }
    for (BootstrapStatus other : others) {
      if (!ReplicaList.parse(other.replicaList()).equals(replicaList)) {
        return waitSince(disagreement(other));
      }
      if (other.stage() == Stage.BRINGING && stage == Stage.BRINGING) {
        return waitSince(
            "Both this replica and "
                + other.name()
                + " have a single node's data, and a group starts from one. Empty the folder of the other.");
      }
    }
    if (others.size() + 1 < replicaList.majority()) {
      grace = Deadline.NEVER;
      return waitSince("A group needs " + replicaList.majority() + " of its replicas to form.");
    }
    boolean areAllEmpty =
        stage != Stage.BRINGING && others.stream().allMatch(other -> other.stage() == Stage.EMPTY);
    if (areAllEmpty && others.size() + 1 < replicaList.size()) {
      return waitSince(
          "A new group forms once all of its replicas have answered, since any of them may have data.");
    }
    return isFounder(others) ? new Found() : new Wait();
  }

  private boolean isFounder(List<BootstrapStatus> others) {
    grace = grace == Deadline.NEVER ? Deadline.afterMillis(GRACE_MILLIS) : grace;
    return others.stream().allMatch(other -> other.stage() == Stage.EMPTY)
        && (others.size() + 1 == replicaList.size() || grace.hasPassed())
        && (stage == Stage.BRINGING
            || others.stream().allMatch(other -> other.name().compareTo(name) > 0));
  }

  private static Optional<Layout> latestLayout(List<BootstrapStatus> others) throws IOException {
    List<Layout> layouts = new ArrayList<>();
    for (BootstrapStatus other : others) {
      if (!other.layout().isEmpty()) {
        layouts.add(LayoutFile.parse(other.layout()));
      }
    }
    return layouts.stream().max(Comparator.comparingLong(Layout::version));
  }

  private Decision adopt(Layout layout) throws IOException {
    ReplicaList machines = layout.machines();
    if (!machines.contains(name)) {
      sayIsNew();
      return new AwaitAdding();
    }
    if (!machines.endpointOf(name).equals(replicaList.endpointOf(name))) {
      throw new IOException(
          "This replica was given the address %s, but the cluster has it at %s. Use that, or a new name."
              .formatted(replicaList.addressOf(name), machines.addressOf(name)));
    }
    return new Adopt(layout);
  }

  private void sayIsNew() {
    say("This replica waits for: weft replica add " + name + "=" + replicaList.addressOf(name));
  }

  private void checkIsEmpty(BootstrapStatus member) throws IOException {
    if (stage == Stage.BRINGING) {
      throw new IOException(
          "The data folder has a single node's journal, but "
              + member.name()
              + " belongs to a group already. Give this replica an empty folder. To start a group from this data, empty the others' folders and start this one first.");
    }
  }

  private Decision join(BootstrapStatus member, List<BootstrapStatus> others) throws IOException {
    ReplicaList theirs = ReplicaList.parse(member.replicaList());
    boolean isNew = !theirs.contains(name) && replicaList.containsAll(theirs);
    if (isNew) {
      sayIsNew();
    } else if (!theirs.equals(replicaList) && member.stage() == Stage.MEMBER) {
      return waitSince(disagreement(member));
    } else if (!theirs.equals(replicaList)) {
      throw new IOException(disagreement(member));
    }
    boolean isUnused =
        others.stream()
            .anyMatch(other -> other.group() == member.group() && other.stage() == Stage.FOUNDER);
    return new Join(member.group(), isUnused && !isNew);
  }

  private String disagreement(BootstrapStatus other) {
    return "The lists of replicas disagree. This one was given %s, and %s has %s."
        .formatted(replicaList, other.name(), other.replicaList());
  }

  private Decision waitSince(String reason) {
    say("This replica waits. " + reason);
    return new Wait();
  }

  private void say(String line) {
    if (said.add(line)) {
      LOG.log(Level.WARNING, line);
    }
  }
}
