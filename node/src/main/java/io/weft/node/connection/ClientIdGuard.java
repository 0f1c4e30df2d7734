package io.weft.node.connection;

import io.weft.core.access.Right;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.Replies;
import io.weft.node.placement.PlacementTable.Row;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses a client id that would keep another user from their subscriptions, in whichever
 * partitions those are. Only the first partition decides, since it grants client ids. For the
 * node's thread.
 */
public final class ClientIdGuard {
  private final Destinations destinations;
  private final Partitions partitions;

  public ClientIdGuard(Destinations destinations, Partitions partitions) {
    this.destinations = destinations;
    this.partitions = partitions;
  }

  /**
   * Gives {@link Reply.Done} or a refusal, once. It comes at once unless another partition has a
   * subscription with that id which may be another user's.
   */
  void check(ClientIdentity client, String clientId, Consumer<Reply> verdict) {
    if (partitions.self() != Partitions.FIRST || client.account().hasEverywhere(Right.MANAGE)) {
      verdict.accept(Reply.DONE);
      return;
    }
    String user = client.account().name();
    Reply.ClientIdUse here = destinations.subscriptions().useOfClientId(client, clientId);
    List<Row> elsewhere =
        destinations.homes().placements().table().rowsOfClientId(clientId).stream()
            .filter(row -> row.partition() != Partitions.FIRST)
            .toList();
    if (here.isAllowed()
        || (!here.isUsed() && elsewhere.stream().allMatch(row -> row.isFor(user)))) {
      verdict.accept(Reply.DONE);
      return;
    }
    Replies.gather(
        elsewhere.stream()
            .collect(Collectors.groupingBy(Row::partition, TreeMap::new, Collectors.toList()))
            .values(),
        (rows, onReply) -> ask(rows, new PartitionCall.CheckClientId(clientId, user), onReply),
        replies ->
            verdict.accept(
                decide(
                    client, clientId, Stream.concat(Stream.of(here), replies.stream()).toList())));
  }

  /** If the rows' partition is down, the table's word lets their own user go on without it. */
  private void ask(List<Row> rows, PartitionCall.CheckClientId call, Consumer<Reply> onReply) {
    partitions.call(
        rows.get(0).partition(),
        call,
        reply -> {
          if (Reply.hasCode(reply, ErrorCode.UNAVAILABLE)
              && rows.stream().anyMatch(row -> row.isFor(call.user()))) {
            onReply.accept(new Reply.ClientIdUse(true, true));
          } else {
            onReply.accept(reply);
          }
        });
  }

  private static Reply decide(ClientIdentity client, String clientId, List<Reply> replies) {
    if (replies.contains(new Reply.ClientIdUse(true, true))) {
      return Reply.DONE;
    }
    return Replies.failureOr(
        replies,
        replies.contains(new Reply.ClientIdUse(true, false))
            ? client
                .forbid(
                    "may not take the client id "
                        + Printable.quote(clientId)
                        + ", which another user's subscription has")
                .toReply()
            : Reply.DONE);
  }

  /** Answers the first partition's question. */
  public Reply answer(PartitionCall.CheckClientId call) throws RefusedException {
    return destinations
        .subscriptions()
        .useOfClientId(destinations.identityOf(call.user()), call.clientId());
  }
}
