package io.weft.node.admin;

import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the snapshots of all partitions, and gives this one's to the others. For the node's
 * thread, which only copies figures: sorting and merging run on another.
 */
public final class Statistics {
  /** How long a partition may take before it is shown as not answering. */
  private static final long PATIENCE_MILLIS = 2000;

  /** The same for one that missed the last round, so that it slows the others' figures once. */
  private static final long SHORT_PATIENCE_MILLIS = 250;

  /** The rows of each list that all partitions together may give, each an equal share. */
  private static final int MOST_ROWS = 80_000;

  /** The same for the characters of those rows' names. */
  private static final long MOST_LETTERS = 16_000_000;

  /** The most links of one partition that are matched with their connections' other links. */
  private static final int MOST_LINKS = 10_000;

  private final Scheduler scheduler;
  private final Partitions partitions;
  private final @Nullable ReplicaGroup group;
  private final Source own;
  private final BitSet silent = new BitSet();

  /** The figures of this partition. */
  public interface Source {
    /** A complete snapshot, unsorted. */
    NodeSnapshot snapshot();

    /** The links of the connections that have been opened. */
    List<Reply.PartitionSnapshot.Link> links();
  }

  /** {@code group} is null on a single node. */
  public Statistics(
      Scheduler scheduler, Partitions partitions, @Nullable ReplicaGroup group, Source own) {
    this.scheduler = scheduler;
    this.partitions = partitions;
    this.group = group;
    this.own = own;
  }

  /**
   * Makes a snapshot, at once if there is one partition. It is unsorted, and may have more than the
   * user may see, so it still needs a {@link SnapshotFilter}.
   */
  public void gather(
      SnapshotScope scope,
      UserAccount account,
      Consumer<NodeSnapshot> onDone,
      Consumer<IOException> onFailure) {
    if (partitions.count() == 1) {
      onDone.accept(own.snapshot());
      return;
    }
    List<String> managed =
        account.grants().stream()
            .filter(grant -> grant.right() == Right.MANAGE)
            .map(Grant::pattern)
            .toList();
    new Round(onDone, onFailure)
        .start(new PartitionCall.Describe(machine(), scope == SnapshotScope.CLUSTER, managed));
  }

  /** Answers another partition's call for this one's snapshot. */
  public void describe(PartitionCall.Describe call, Consumer<Reply> answer) {
    String machine = machine();
    boolean isNear = call.machine().equals(machine);
    List<Reply.PartitionSnapshot.Link> links = own.links().stream().limit(MOST_LINKS).toList();
    if (!isNear && !call.wantsAll()) {
      answer.accept(new Reply.PartitionSnapshot(machine, false, withoutRows(), links));
      return;
    }
    Set<Grant> grants =
        call.managed().stream()
            .map(pattern -> new Grant(Right.MANAGE, pattern))
            .collect(Collectors.toSet());
    // An answer to another machine must also fit in a frame.
    SnapshotFilter filter =
        new SnapshotFilter(
            new UserAccount("", null, grants),
            Math.min(
                MOST_ROWS / partitions.count(),
                isNear ? Integer.MAX_VALUE : Request.GetSnapshot.MOST_ROWS),
            Math.min(
                MOST_LETTERS / partitions.count(),
                isNear ? Long.MAX_VALUE : StatsHandler.MOST_LETTERS));
    NodeSnapshot whole = own.snapshot();
    scheduler
        .host()
        .offload(
            () -> new Reply.PartitionSnapshot(machine, true, filter.of(whole), links),
            answer::accept,
            failure -> answer.accept(new Reply.Failed(ErrorCode.LIMIT, Printable.reason(failure))));
  }

  private String machine() {
    return group == null ? "" : group.ownName();
  }

  private NodeSnapshot withoutRows() {
    return new NodeSnapshot(
        0,
        scheduler.now(),
        List.of(),
        List.of(),
        List.of(),
        group == null ? List.of() : group.replicas(),
        List.of(),
        NodeSnapshot.Omitted.NOTHING);
  }

  /** One call to each partition, and the answers so far. */
  private final class Round {
    private final Map<Integer, Reply.PartitionSnapshot> answers = new TreeMap<>();
    private final BitSet awaited = new BitSet();
    private final int count = partitions.count();
    private final NodeSnapshot asker = withoutRows();
    private final Consumer<NodeSnapshot> onDone;
    private final Consumer<IOException> onFailure;
    private boolean isShortWaitOver;
    private boolean isOver;

    Round(Consumer<NodeSnapshot> onDone, Consumer<IOException> onFailure) {
      this.onDone = onDone;
      this.onFailure = onFailure;
    }

    void start(PartitionCall.Describe call) {
      awaited.set(0, count);
      for (int each = 0; each < count; each++) {
        int partition = each;
        partitions.call(partition, call, reply -> onReply(partition, reply));
      }
      scheduler.at(
          scheduler.now() + SHORT_PATIENCE_MILLIS,
          () -> {
            isShortWaitOver = true;
            finishIfComplete();
          });
      scheduler.at(scheduler.now() + PATIENCE_MILLIS, this::finish);
    }

    private void onReply(int partition, Reply reply) {
      awaited.clear(partition);
      if (reply instanceof Reply.PartitionSnapshot answer) {
        // A late answer counts too: the next round waits for that partition in full.
        silent.clear(partition);
        if (!isOver) {
          answers.put(partition, answer);
        }
      }
      finishIfComplete();
    }

    private void finishIfComplete() {
      if (awaited.isEmpty() || (isShortWaitOver && awaited.stream().allMatch(silent::get))) {
        finish();
      }
    }

    private void finish() {
      if (isOver) {
        return;
      }
      isOver = true;
      for (int partition = 0; partition < count; partition++) {
        silent.set(partition, !answers.containsKey(partition));
      }
      SnapshotMerger merger = new SnapshotMerger(count, machine(), asker, new TreeMap<>(answers));
      // The timers keep this round for seconds, and need not keep its rows.
      answers.clear();
      scheduler.host().offload(merger::merge, onDone, onFailure);
    }
  }
}
