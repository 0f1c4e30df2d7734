package io.weft.node.direct;

import io.weft.core.access.Right;
import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.ClientIdentity;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A grant of paths between hosts. Each producer listens, and the node passes its offers on to the
 * consumers, who connect. It lasts past its end, until the {@link HandOver} is over and the
 * consumers have left. For the node's thread.
 */
final class LinkedGrant extends PathGrant {
  /** The kernel repeats a lost connect only after more than four seconds. */
  private static final int TICKS_TO_CONNECT = 10;

  /** Offers and rings' descriptors are passed on to each consumer. */
  private static final int LONGEST_DESCRIPTOR = 512;

  private static final int KEY_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** By the id of each producer's connection, which is the same on its next link. */
  private final Map<Long, LinkedProducer> linked = new LinkedHashMap<>();

  private @Nullable HandOver handOver;

  /** How many consumers and hand-overs may still bring the node messages. */
  private int users;

  LinkedGrant(
      DirectDestination destination,
      List<PathProducer> producers,
      List<PathConsumer> consumers,
      PathSize size) {
    super(destination, producers, consumers, size);
  }

  /** What linked paths take of the budget. Each ring counts twice, since both ends upload it. */
  static long cost(int producers, int consumers, PathSize size, boolean isBroadcast) {
    return 2L * producers * (isBroadcast ? 1 : consumers) * size.capacity();
  }

  private long cost() {
    return cost(producers.size(), consumers.size(), size, destination.isBroadcast());
  }

  @Override
  void prepare() {
    users = consumers.size();
    directPaths.budget.charge(cost());
    directPaths.linkedGrants.put(number, this);
    boolean toAll = destination.isBroadcast();
    for (PathProducer producer : producers) {
      PathPeer peer = peerOf(producer);
      linked.put(
          peer.client.id(),
          new LinkedProducer(producer, toAll ? 1 : consumers.size(), size.capacity()));
      peer.sink.tell(
          new Reply.ListenForPaths(
              producer.route,
              number,
              consumers.size(),
              size.capacity(),
              toAll,
              peer.introducer().terms(),
              destination.target.policy().recordsInNotices()));
    }
  }

  @Override
  int ticksToJoin() {
    return TICKS_TO_CONNECT;
  }

  /** Takes a call from one of the grant's producers. That of any other client does nothing. */
  void handle(Request.OfLinkedGrant request, ClientIdentity client) {
    LinkedProducer from = linked.get(client.id());
    if (from == null) {
      return;
    }
    if (request instanceof Request.ProducerListens listens) {
      onListening(from, listens);
    } else if (request instanceof Request.PathProgress progress && isOpen()) {
      from.forEachPath(progress.heads(), LinkedPath::onHead);
    } else if (request instanceof Request.ProducerRest rest) {
      if (rest.ring() < 0 || rest.ring() >= from.uploads.size()) {
        throw new MalformedException("records of a direct path that it did not have");
      }
      from.uploads.get(rest.ring()).add(rest.offset(), rest.records());
    } else if (request instanceof Request.HandOver call) {
      onHandOver(from, call, client);
    }
  }

  private void onListening(LinkedProducer from, Request.ProducerListens listens) {
    if (hasEnded() || !from.paths.isEmpty()) {
      return;
    }
    if (listens.ring().length > LONGEST_DESCRIPTOR
        || listens.offers().size() != consumers.size()
        || listens.offers().stream().anyMatch(offer -> offer.length > LONGEST_DESCRIPTOR)) {
      throw new MalformedException("offers of direct paths that no link makes");
    }
    if (!listens.offers().stream().allMatch(peerOf(from.producer).introducer()::leadsToClient)) {
      fence("a producer listens at another address than the one from which it reaches the node");
      return;
    }
    PathRules rules = rulesOf(from.producer, false);
    long topicsId = RANDOM.nextLong();
    byte[] none = new byte[0];
    for (int i = 0; i < consumers.size(); i++) {
      boolean toAll = destination.isBroadcast();
      long id = toAll ? topicsId : destination.reserveIds();
      PathOffer.Linked forConsumer =
          new PathOffer.Linked(size.capacity(), toAll ? listens.ring() : none, none);
      PathOffer.Linked forProducer =
          new PathOffer.Linked(
              size.capacity(), none, toAll ? none : keyFor(consumers.get(i), rules.user()));
      from.paths.add(
          new LinkedPath(
              from.producer,
              consumers.get(i),
              new PathOffer(listens.offers().get(i), id, rules, forConsumer),
              new PathOffer(none, id, rules, forProducer),
              directPaths.scheduler));
    }
    if (linked.values().stream().noneMatch(each -> each.paths.isEmpty())) {
      offer(linked.values().stream().flatMap(each -> each.paths.stream()).toList());
    }
  }

  /**
   * A consumer that could send any message as the producer's user need not prove where one came
   * from.
   */
  private byte[] keyFor(PathConsumer consumer, String producersUser) {
    PathPeer peer = peerOf(consumer);
    boolean isTrusted =
        peer.user().equals(producersUser) && peer.client.account().hasEverywhere(Right.SEND);
    byte[] key = new byte[isTrusted ? 0 : KEY_BYTES];
    RANDOM.nextBytes(key);
    return key;
  }

  private void onHandOver(LinkedProducer from, Request.HandOver call, ClientIdentity client) {
    fence(DirectPaths.fromClient(call.reason()));
    HandOver current = handOver;
    if (current == null || !current.isOutstanding(from.producer)) {
      from.uploads.forEach(Upload::clear);
    } else if (!client.account().allows(Right.SEND, destination.target.address())) {
      current.abandon(from);
    } else {
      from.forEachPath(
          call.spans(),
          (path, span) -> {
            path.onHead(span.head());
            path.acknowledge(span.acknowledged());
          });
      current.onHandOver(from, call.spans());
    }
  }

  /** A consumer's paths, as this kind of grant has made them. */
  static List<LinkedPath> pathsOf(PathConsumer consumer) {
    return consumer.paths.stream().map(LinkedPath.class::cast).toList();
  }

  @Override
  void onLeft(PathConsumer consumer, Request.ConsumerLeft report) {
    List<LinkedPath> paths = pathsOf(consumer);
    if (handOver != null && report.spans().size() == paths.size()) {
      for (int i = 0; i < paths.size(); i++) {
        paths.get(i).acknowledge(report.spans().get(i).acknowledged());
      }
      handOver.onConsumerLeft(paths, report);
    }
    super.onLeft(consumer, report);
  }

  @Override
  void takeOver() {
    users++;
    handOver = destination.beginHandOver(List.copyOf(linked.values()), () -> release(1));
  }

  @Override
  void release(PathConsumer consumer) {
    release(1);
  }

  @Override
  void onAbandoned() {
    release(consumers.size());
  }

  private void release(int count) {
    users -= count;
    if (users == 0) {
      directPaths.linkedGrants.remove(number);
      directPaths.budget.charge(-cost());
    }
  }
}
