package io.weft.node.connection;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NameRights;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.Replies;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Checks a producer's name with the partitions of those parts that live elsewhere, if the outcome
 * depends on what exists there. They also make the queues that a shipment could not, since it names
 * only its destination. For the node's thread.
 */
public final class RemotePartGuard {
  private static final int MOST_UNDER_WAY = 1000;

  private final Destinations destinations;
  private final RequestGuard guard;
  private final Partitions partitions;
  private int underWay;

  public RemotePartGuard(Destinations destinations, RequestGuard guard, Partitions partitions) {
    this.destinations = destinations;
    this.guard = guard;
    this.partitions = partitions;
  }

  /** Whether a route to an address needs {@link #check} in place of {@link RequestGuard#check}. */
  boolean mustAsk(ClientIdentity client, Address given) throws RefusedException {
    if (!destinations.homes().placements().isPartitioned()) {
      return false;
    }
    guard.checkName(given.name());
    DestinationName remote = only(destinations.names().read(given), this::isRemote);
    try {
      new NameRights(destinations).check(client, Right.SEND, remote);
      return isMadeByName(remote);
    } catch (RefusedException asIfNew) {
      return true;
    }
  }

  private boolean isRemote(Part part) {
    return !part.isWildcard()
        && !destinations.homes().isHere(part.address())
        && !destinations.homes().placements().isNew(PlacementKey.of(part.address()));
  }

  private static DestinationName only(DestinationName name, Predicate<Part> isWanted) {
    return new DestinationName(
        name.base(), name.parts().stream().filter(isWanted).toList(), name.options());
  }

  private static boolean isMadeByName(DestinationName name) {
    return name.parts().stream()
        .anyMatch(
            part -> part.isFullyQualifiedTopic() || name.options().isGiven(NameOptions.FILTER));
  }

  /**
   * Gives {@link Reply.Done} or a refusal, once. It waits for no partition that lacks the parts.
   */
  void check(ClientIdentity client, Address given, Consumer<Reply> verdict)
      throws RefusedException {
    DestinationName name = destinations.names().read(given);
    for (Part part : name.parts()) {
      client.require(Right.SEND, part.address());
    }
    guard.checkUse(client, Right.SEND, only(name, part -> !isRemote(part)));
    destinations.names().checkSendable(name);
    if (underWay >= MOST_UNDER_WAY) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE, "Too many producers wait for other partitions");
    }
    new Search(client, name, verdict).start(given);
  }

  /** Answers another partition's question. */
  public Reply answer(PartitionCall.CheckParts call) throws RefusedException {
    DestinationName own =
        only(
            destinations.names().read(call.name()),
            part ->
                call.parts().contains(part.address())
                    && destinations.homes().isHere(part.address()));
    if (!own.parts().isEmpty()) {
      guard.checkUse(destinations.identityOf(call.user()), Right.SEND, own);
    }
    if (isMadeByName(own)) {
      destinations.names().toSend(own);
    }
    return new Reply.Found(own.parts().stream().map(Part::address).toList());
  }

  /** One round of calls to all other partitions, which need not include the first to succeed. */
  private final class Search {
    private final ClientIdentity client;
    private final DestinationName name;
    private final Consumer<Reply> verdict;
    private final Set<Address> missing = new LinkedHashSet<>();
    private boolean isOver;

    Search(ClientIdentity client, DestinationName name, Consumer<Reply> verdict) {
      this.client = client;
      this.name = name;
      this.verdict = verdict;
    }

    void start(Address given) {
      only(name, RemotePartGuard.this::isRemote)
          .parts()
          .forEach(part -> missing.add(part.address()));
      PartitionCall call =
          new PartitionCall.CheckParts(given, List.copyOf(missing), client.account().name());
      underWay++;
      Replies.gather(
          IntStream.range(0, partitions.count())
              .filter(each -> each != partitions.self())
              .boxed()
              .toList(),
          (partition, onReply) ->
              partitions.call(
                  partition,
                  call,
                  reply -> {
                    onReply(reply);
                    onReply.accept(reply);
                  }),
          replies -> {
            underWay--;
            if (!isOver) {
              end(
                  replies.stream()
                      .filter(each -> Reply.hasCode(each, ErrorCode.UNAVAILABLE))
                      .findFirst()
                      .orElseGet(this::checkMissing));
            }
          });
    }

    private void onReply(Reply reply) {
      if (reply instanceof Reply.Found found) {
        found.addresses().forEach(missing::remove);
        if (missing.isEmpty()) {
          end(Reply.DONE);
        }
      } else if (!Reply.hasCode(reply, ErrorCode.UNAVAILABLE)) {
        end(reply);
      }
    }

    /** The parts that no partition has are new, and a shipment will make them. */
    private Reply checkMissing() {
      DestinationName unplaced = only(name, part -> missing.contains(part.address()));
      try {
        guard.checkUse(client, Right.SEND, unplaced);
      } catch (RefusedException refusal) {
        return refusal.toReply();
      }
      return name.isComposite() && isMadeByName(unplaced)
          ? new Reply.Failed(
              ErrorCode.INVALID_DESTINATION,
              "The "
                  + name.base()
                  + " cannot be used: a part with :: or a filter has no partition yet. Open a consumer or a producer of that part first")
          : Reply.DONE;
    }

    private void end(Reply reply) {
      if (!isOver) {
        isOver = true;
        verdict.accept(reply);
      }
    }
  }
}
