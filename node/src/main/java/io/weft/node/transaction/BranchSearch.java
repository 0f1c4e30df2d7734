package io.weft.node.transaction;

import io.weft.core.access.Right;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.partition.PartId;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.Replies;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds XA branches in all partitions, for a client of one. For the node's thread. */
public final class BranchSearch {
  private final XaBranches branches;
  private final Partitions partitions;
  private final Store store;

  public BranchSearch(XaBranches branches, Partitions partitions, Store store) {
    this.branches = branches;
    this.partitions = partitions;
    this.store = store;
  }

  private List<Integer> others() {
    return IntStream.range(0, partitions.count())
        .filter(each -> each != partitions.self())
        .boxed()
        .toList();
  }

  /** Answers a {@link Request.LocateBranch}, as soon as some partition has the branch. */
  public void locate(BranchId xid, Consumer<Reply> answer) {
    List<Reply> found = new ArrayList<>();
    Replies.gather(
        branches.existing(xid) == null ? others() : List.of(),
        (partition, onReply) ->
            partitions.call(
                partition,
                new PartitionCall.HasBranch(xid),
                reply -> {
                  if (found.isEmpty()
                      && reply instanceof Reply.Located at
                      && !at.partitions().isEmpty()) {
                    found.add(reply);
                    answer.accept(reply);
                  }
                  onReply.accept(reply);
                }),
        replies -> {
          if (found.isEmpty()) {
            answer.accept(
                Replies.failureOr(replies, new Reply.Located(List.of(partitions.self()))));
          }
        });
  }

  /**
   * Answers a {@link Request.XaRecover}. It fails if a partition does not answer, since a manager
   * would take a branch that is not listed for completed.
   */
  public void recover(ClientIdentity client, Consumer<Reply> answer) {
    PartitionCall.Recover call =
        new PartitionCall.Recover(
            client.account().name(), client.account().hasEverywhere(Right.MANAGE));
    List<Integer> all = IntStream.range(0, partitions.count()).boxed().toList();
    Replies.gather(
        all,
        (partition, onReply) -> {
          if (partition == partitions.self()) {
            handle(call, onReply);
          } else {
            partitions.call(partition, call, onReply);
          }
        },
        replies ->
            answer.accept(
                Replies.failureOr(
                    replies,
                    new Reply.InDoubt(
                        join(replies, Reply.InDoubt::xids),
                        join(replies, Reply.InDoubt::committed),
                        join(replies, Reply.InDoubt::rolledBack)))));
  }

  private static List<BranchId> join(
      List<Reply> replies, Function<Reply.InDoubt, List<BranchId>> list) {
    return replies.stream()
        .flatMap(
            reply ->
                reply instanceof Reply.InDoubt found ? list.apply(found).stream() : Stream.empty())
        .toList();
  }

  /** Answers a {@link Request.ListParts}, with what the partitions that are up have. */
  public void listParts(ClientIdentity client, Consumer<Reply> answer) {
    PartitionCall.ListParts call =
        new PartitionCall.ListParts(
            client.account().name(), client.account().hasEverywhere(Right.MANAGE));
    List<Reply.PreparedParts.Row> rows = new ArrayList<>(preparedParts(call));
    List<Integer> silent = new ArrayList<>();
    Replies.gather(
        others(),
        (partition, onReply) ->
            partitions.call(
                partition,
                call,
                reply -> {
                  if (reply instanceof Reply.PreparedParts found) {
                    rows.addAll(found.parts());
                  } else {
                    silent.add(partition);
                  }
                  onReply.accept(reply);
                }),
        replies -> answer.accept(new Reply.PreparedParts(rows, silent)));
  }

  private List<Reply.PreparedParts.Row> preparedParts(PartitionCall.ListParts call) {
    List<Reply.PreparedParts.Row> rows = new ArrayList<>();
    for (XaBranch each : branches.parts()) {
      PartId id = Objects.requireNonNull(each.part);
      if (each.prepared && (call.isManager() || each.owner.is(call.user()))) {
        String kind = id.kind().name().toLowerCase(Locale.ROOT);
        rows.add(
            new Reply.PreparedParts.Row(
                each.xid, partitions.self(), id.coordinator(), kind, each.ticks));
      }
    }
    return rows;
  }

  public void handle(PartitionCall.Searching call, Consumer<Reply> answer) {
    Reply reply;
    if (call instanceof PartitionCall.Recover recover) {
      reply = branches.inDoubt(recover.user(), recover.isManager());
    } else if (call instanceof PartitionCall.ListParts list) {
      reply = new Reply.PreparedParts(preparedParts(list), List.of());
    } else {
      boolean has = branches.existing(((PartitionCall.HasBranch) call).xid()) != null;
      reply = new Reply.Located(has ? List.of(partitions.self()) : List.of());
    }
    store.whenSynced(() -> answer.accept(reply));
  }
}
