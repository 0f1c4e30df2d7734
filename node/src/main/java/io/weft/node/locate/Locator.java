package io.weft.node.locate;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import io.weft.node.audit.Initiator;
import io.weft.node.audit.Outcome;
import io.weft.node.audit.Trail;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NamedSubscriptions;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.Replies;
import io.weft.node.partition.TransitTarget;
import io.weft.node.placement.Placements;
import io.weft.node.store.Store;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Answers a client's questions about where a name lives. It asks the first partition's {@link
 * Placer}, and while that does not answer it asks the others, which know what they have. A name
 * that would be refused leads to the first partition, so that each refusal has one source. For the
 * node's thread.
 */
public final class Locator {
  static final Reply CONTENDED =
      new Reply.Failed(
          ErrorCode.UNAVAILABLE, "Another client is making a subscription of that name");

  private static final int MOST_UNDER_WAY = 10_000;

  private final Destinations destinations;
  private final Placements placements;
  private final Partitions partitions;
  private final Store store;
  private final AuditLog audit;
  private final Placer placer;
  private int underWay;

  /** Whether the first partition left the latest call unanswered. */
  private boolean isFirstDown;

  /** A question, with the keys by which the other partitions can answer it. */
  private record Query(
      PartitionCall call, List<PlacementKey> keys, Function<List<Integer>, Reply> fromHomes) {}

  /** {@code holdsClientId} tells whether this partition has granted a user a client id. */
  public Locator(
      Destinations destinations,
      Partitions partitions,
      Store store,
      AuditLog audit,
      BiPredicate<String, String> holdsClientId) {
    this.destinations = destinations;
    this.partitions = partitions;
    this.store = store;
    this.audit = audit;
    placements = destinations.homes().placements();
    placer = new Placer(destinations, placements.table(), partitions, store, holdsClientId);
  }

  public void locate(Request.Locate request, ClientIdentity client, Consumer<Reply> answer) {
    Right right = request.isForSending() ? Right.SEND : Right.CONSUME;
    DestinationName name = readIfAllowed(request.name(), right, client);
    if (name == null || name.base().isTemporary()) {
      answer.accept(Spans.IN_FIRST);
      return;
    }
    boolean mayCreate =
        name.parts().stream()
            .map(Part::address)
            .allMatch(
                each ->
                    each.isTopic()
                        || client.account().names(each)
                        || client.account().allows(Right.CREATE, each));
    ask(
        queryFor(
            name,
            request.isForSending(),
            new PartitionCall.Place(request.name(), request.isForSending(), mayCreate)),
        !DestinationName.hasSyntax(request.name()),
        answer);
  }

  private @Nullable DestinationName readIfAllowed(
      Address given, Right right, ClientIdentity client) {
    try {
      DestinationName name = destinations.names().read(given);
      return name.parts().stream().allMatch(part -> client.account().allows(right, part.address()))
          ? name
          : null;
    } catch (RefusedException e) {
      return null;
    }
  }

  private Query queryFor(DestinationName name, boolean isForSending, PartitionCall call) {
    return new Query(
        call,
        Spans.placedParts(name, isForSending).stream()
            .map(part -> PlacementKey.of(part.address()))
            .toList(),
        homes -> Spans.of(name, isForSending, homes, partitions.count()));
  }

  /** The client's {@code address} is for the audit log, in case the subscription is replaced. */
  public void locate(
      Request.LocateSubscription request,
      ClientIdentity client,
      String address,
      Consumer<Reply> answer) {
    SubscriptionSpec spec = request.spec();
    DestinationName name = readIfAllowed(spec.topic(), Right.CONSUME, client);
    if (name == null
        || request.name().length() > Address.LONGEST_NAME
        || !name.parts().stream().allMatch(part -> part.address().isTopic())) {
      answer.accept(Spans.IN_FIRST);
      return;
    }
    PlacementKey key =
        PlacementKey.ofSubscription(client.clientId(), request.name(), spec.durable());
    PartitionCall call =
        new PartitionCall.PlaceSubscription(
            key,
            spec,
            new PartitionCall.Caller(client.account().name(), address),
            NamedSubscriptions.couldCreate(client, request.name(), spec, name));
    if (Spans.isEverywhere(name)) {
      callFirst(call, answer);
    } else {
      Function<List<Integer>, Reply> ifTogether =
          homes ->
              homes.get(0).equals(homes.get(1))
                  ? new Reply.Located(homes.subList(0, 1))
                  : CONTENDED;
      ask(
          new Query(call, List.of(key, PlacementKey.of(name.address())), ifTogether),
          false,
          answer);
    }
  }

  public void locate(Request.LocateExisting request, Consumer<Reply> answer) {
    NamedQueue queue = request.queue();
    if (queue.isSubscription()) {
      // Only the table knows whether it has further pieces.
      callFirst(
          new PartitionCall.FindPlaced(
              PlacementKey.ofSubscription(queue.clientId(), queue.name(), true)),
          answer);
      return;
    }
    Address address = new Address(Address.Kind.QUEUE, queue.name());
    DestinationName name = readIfAllowed(address, Right.CONSUME, ClientIdentity.NODE);
    if (name == null) {
      answer.accept(Spans.IN_FIRST);
    } else {
      ask(
          queryFor(name, false, new PartitionCall.FindPlaced(PlacementKey.of(address))),
          !DestinationName.hasSyntax(address),
          answer);
    }
  }

  /** Finds the partition for a transit queue's messages. */
  public void locate(TransitTarget target, Consumer<Reply> answer) {
    if (target.key().isSubscription()) {
      callFirst(new PartitionCall.FindPlaced(target.key()), answer);
    } else {
      ask(
          new Query(
              new PartitionCall.Place(target.address(), true, true),
              List.of(target.key()),
              Reply.Located::new),
          true,
          answer);
    }
  }

  /** A name with syntax is not {@code isPlain}: only the first partition knows if it is literal. */
  private void ask(Query query, boolean isPlain, Consumer<Reply> answer) {
    if (isPlain && query.keys().size() == 1 && placements.renew(query.keys().get(0))) {
      answer.accept(query.fromHomes().apply(List.of(partitions.self())));
    } else if (isFirstDown && !placements.isFirst()) {
      askOthers(query, answer, () -> callFirst(query.call(), answer));
    } else {
      callFirst(
          query.call(),
          reply -> {
            if (Reply.hasCode(reply, ErrorCode.UNAVAILABLE) && !placements.isFirst()) {
              askOthers(query, answer, () -> answer.accept(reply));
            } else {
              answer.accept(reply);
            }
          });
    }
  }

  private void callFirst(PartitionCall call, Consumer<Reply> answer) {
    if (!placements.isPartitioned()) {
      answer.accept(Spans.IN_FIRST);
    } else if (underWay >= MOST_UNDER_WAY) {
      answer.accept(Partitions.unreachable(Partitions.FIRST, "too many calls are under way"));
    } else {
      underWay++;
      partitions.call(
          Partitions.FIRST,
          call,
          reply -> {
            underWay--;
            isFirstDown = Reply.hasCode(reply, ErrorCode.UNAVAILABLE);
            answer.accept(reply);
          });
    }
  }

  /** Answers as soon as each key has been found, whichever partitions are silent. */
  private void askOthers(Query query, Consumer<Reply> answer, Runnable otherwise) {
    List<PlacementKey> keys = query.keys();
    Map<Integer, Integer> homes = new TreeMap<>();
    if (keys.isEmpty()) {
      answer.accept(query.fromHomes().apply(List.of()));
      return;
    }
    Replies.gather(
        Spans.all(partitions.count()).subList(1, partitions.count()),
        (partition, onReply) ->
            partitions.call(
                partition,
                new PartitionCall.Has(keys),
                reply -> {
                  if (reply instanceof Reply.Located had && homes.size() < keys.size()) {
                    had.partitions().forEach(position -> homes.put(position, partition));
                    if (homes.size() == keys.size()) {
                      answer.accept(query.fromHomes().apply(List.copyOf(homes.values())));
                    }
                  }
                  onReply.accept(reply);
                }),
        replies -> {
          if (homes.size() < keys.size()) {
            otherwise.run();
          }
        });
  }

  /** Refuses a consumer that would have to read every partition, which such a client cannot. */
  public void checkEarlierClient(Request request) throws RefusedException {
    Address given = null;
    if (request instanceof Request.Consume consume) {
      given = consume.queue();
    } else if (request instanceof Request.Subscribe subscribe) {
      given = subscribe.topic();
    } else if (request instanceof Request.Join join) {
      given = join.spec().topic();
    }
    if (given != null && placements.isPartitioned()) {
      DestinationName name = destinations.names().read(given);
      if ((name.isComposite() || Spans.isEverywhere(name))
          && !destinations.names().isLiteral(name.base())) {
        throw new RefusedException(
            ErrorCode.UNSUPPORTED,
            "The "
                + given
                + " spans partitions, which this client's release does not know. Upgrade the client");
      }
    }
  }

  public void handle(PartitionCall.Placing call, Consumer<Reply> answer) throws RefusedException {
    if (!placements.isPartitioned()) {
      answer.accept(Partitions.unreachable(Partitions.FIRST, "it knows of no other partition yet"));
    } else if (call instanceof PartitionCall.Place place) {
      placer.placeDeclared();
      placer.place(place, answer);
    } else if (call instanceof PartitionCall.PlaceSubscription place) {
      placer.placeDeclared();
      placer.place(place, answer);
    } else if (call instanceof PartitionCall.FindPlaced find) {
      placer.find(find, answer);
    } else if (call instanceof PartitionCall.Claim claim) {
      placements.onClaim(claim, answer);
    } else if (call instanceof PartitionCall.Forget forget) {
      placements.onForget(forget, answer);
    } else if (call instanceof PartitionCall.Adopt adopt) {
      Replies.gather(
          adopt.keys(),
          placements::adopt,
          replies -> answer.accept(Replies.failureOr(replies, Reply.DONE)));
    } else if (call instanceof PartitionCall.Reclaim) {
      placements.hurry();
      answer.accept(Reply.DONE);
    } else if (call instanceof PartitionCall.Has has) {
      List<PlacementKey> keys = has.keys();
      answer.accept(
          new Reply.Located(
              IntStream.range(0, keys.size())
                  .filter(i -> placements.renew(keys.get(i)))
                  .boxed()
                  .toList()));
    } else {
      vacate((PartitionCall.Vacate) call, answer);
    }
  }

  private void vacate(PartitionCall.Vacate call, Consumer<Reply> answer) throws RefusedException {
    PlacementKey key = call.key();
    if (placements.isClaiming(key)) {
      answer.accept(CONTENDED);
      return;
    }
    ClientIdentity client =
        destinations.identityOf(call.caller().user()).withClientId(key.clientId());
    NamedSubscriptions subscriptions = destinations.subscriptions();
    boolean exists = subscriptions.find(client, key.name(), call.spec().durable()) != null;
    if (exists && call.ticket() == 0) {
      answer.accept(
          new Reply.Claimed(subscriptions.offerToVacate(client, key.name(), call.spec())));
      return;
    }
    if (exists) {
      subscriptions.vacate(client, key.name(), call.spec().durable(), call.ticket());
    }
    if (exists && call.spec().durable()) {
      audit.record(
          Trail.CLIENTS,
          Initiator.client(call.caller().user(), call.caller().address()),
          AuditEvent.of("replace")
              .with("subscription", key.name())
              .with("clientId", key.clientId()),
          Outcome.DONE);
    }
    placements.leave(key);
    store.whenSynced(() -> answer.accept(Reply.DONE));
  }

  /** Call it about once a second, while there are several partitions. */
  public void tick() {
    if (placements.isFirst()) {
      placer.tick();
    }
  }
}
