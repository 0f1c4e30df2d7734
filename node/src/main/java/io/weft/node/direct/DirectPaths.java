package io.weft.node.direct;

import io.weft.core.codec.Capabilities;
import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PathSource;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destination;
import io.weft.node.destination.QueueDestination;
import io.weft.node.destination.SendTarget;
import io.weft.node.destination.Topic;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.QueueConsumer;
import io.weft.node.store.Store;
import io.weft.node.turn.DeliverySink;
import io.weft.node.turn.Host;
import io.weft.node.turn.Scheduler;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A node's direct paths: who could have one, and who has. The node stays the authority. It lets a
 * destination's messages bypass it only while it would do nothing with them but pass them on, and
 * anything else is a <em>fence</em>, which ends the destination's paths and makes their messages
 * the node's. For the node's thread.
 */
public final class DirectPaths {
  static final String UNREACHABLE =
      "cannot have a path: that needs a connection by shared memory, by RDMA or within the node's process, and the option direct";

  private static final int MOST_PATHS_OF_A_QUEUE = 64;
  private static final int LONGEST_REASON = 300;

  final Scheduler scheduler;
  final MessageHeap heap;
  final PathBudget budget;
  final GrantRate rate = new GrantRate();
  final Store store;
  final int maxMessageSize;
  final int longestHead;

  /** The grants of linked paths that can still get a call, by their numbers. */
  final Map<Long, LinkedGrant> linkedGrants = new HashMap<>();

  private final Map<DeliverySink, PathPeer> peers = new HashMap<>();
  private final Map<Destination, DirectDestination> destinations = new LinkedHashMap<>();

  /** The consumers that have been offered paths and have not left them, by their subjects. */
  private final Map<Object, Offered> offered = new HashMap<>();

  private final Host.PathMode mode;
  private final SplittableRandom random;
  private long lastGrant;

  private record Offered(PathConsumer consumer, PathGrant grant) {}

  /** {@code opened} has the node's identity and limits, and {@code limit} is its directLimit. */
  public DirectPaths(
      Scheduler scheduler, MessageHeap heap, Store store, Reply.Opened opened, long limit) {
    this.scheduler = scheduler;
    this.heap = heap;
    budget = new PathBudget(scheduler.host(), heap.account(), limit);
    this.store = store;
    maxMessageSize = opened.maxMessageSize();
    longestHead = opened.limits().propertiesSize();
    mode = scheduler.host().pathMode();
    random = new SplittableRandom(opened.incarnation());
  }

  /**
   * Notes a connection that wants direct paths, if its link allows any, until {@link #removePeer}.
   * A second call changes nothing.
   */
  public void addPeer(
      DeliverySink sink, ClientIdentity client, NodeLink link, Capabilities ofClient) {
    PathSource source = link.pathSource();
    Introducer introducer = ofClient.has(Capabilities.LINKED_PATHS) ? link.introducer() : null;
    if (source != null || introducer != null) {
      peers.putIfAbsent(sink, new PathPeer(sink, client, ofClient, source, introducer));
    }
  }

  /** Updates a route that its connection opened before {@link #addPeer}. */
  public void onPeerAdded(DeliverySink sink, PathProducer route) {
    route.setPeer(peers.get(sink));
  }

  public void removePeer(DeliverySink sink) {
    peers.remove(sink);
  }

  /**
   * Notes a new route of the connection with this sink.
   *
   * @param header see {@link PathRules#destination}
   * @return null if it leads to a composite
   */
  public @Nullable PathProducer addRoute(
      DeliverySink sink, int route, SendTarget target, byte[] header) {
    if (!(target instanceof Destination destination)) {
      return null;
    }
    DirectDestination direct = destinations.computeIfAbsent(destination, this::attach);
    PathProducer producer = new PathProducer(direct, route, peers.get(sink), header);
    direct.add(producer);
    return producer;
  }

  private DirectDestination attach(Destination destination) {
    DirectDestination direct =
        destination instanceof QueueDestination queue
            ? new DirectQueue(this, queue)
            : new DirectTopic(this, (Topic) destination);
    direct.setAttached(true);
    return direct;
  }

  void forget(Destination destination) {
    destinations.remove(destination);
  }

  /** Housekeeping, about once a second. */
  public void tick() {
    rate.tick();
    List.copyOf(destinations.values()).forEach(DirectDestination::tick);
  }

  long nextGrant() {
    return ++lastGrant;
  }

  boolean isEager() {
    return mode != Host.PathMode.AFTER_STEADY_TRAFFIC;
  }

  /** From 1 to {@code most} if paths are to come and go at random, and otherwise 0. */
  long randomMillis(int most) {
    return mode == Host.PathMode.AT_RANDOM ? 1 + random.nextInt(most) : 0;
  }

  /** Why these producers and consumers cannot have paths of this size, or null. */
  @Nullable String whyNot(
      List<PathProducer> producers,
      List<PathConsumer> consumers,
      PathSize size,
      boolean isBroadcast) {
    long count = (long) producers.size() * consumers.size();
    if (count > MOST_PATHS_OF_A_QUEUE) {
      return "its producers times its consumers are more than " + MOST_PATHS_OF_A_QUEUE;
    }
    Map<PathPeer, Integer> more = new HashMap<>();
    for (PathConsumer consumer : consumers) {
      PathPeer peer = peers.get(consumer.sink);
      if (peer == null) {
        return "a consumer " + UNREACHABLE;
      } else if (!peer.canStamp && !peer.user().isEmpty()) {
        return "a consumer is of an earlier release, which cannot set JMSXUserID on a path";
      } else if (offered.containsKey(consumer.subject)) {
        return "a consumer has yet to leave its last paths";
      }
      more.merge(peer, producers.size(), Integer::sum);
    }
    producers.forEach(
        each -> more.merge(Objects.requireNonNull(each.peer), consumers.size(), Integer::sum));
    if (more.entrySet().stream()
        .anyMatch(each -> each.getKey().paths + each.getValue() > PathPeer.MOST_PATHS)) {
      return "a connection would have more than " + PathPeer.MOST_PATHS + " paths";
    }
    long linked = more.keySet().stream().filter(PathPeer::isLinked).count();
    if (linked == 0) {
      return budget.whyNoRoom(count * size.capacity());
    }
    return linked < more.size()
        ? "some of its clients use RDMA, and others the node's host"
        : budget.whyNoRoom(LinkedGrant.cost(producers.size(), consumers.size(), size, isBroadcast));
  }

  /** Whether a connection can have linked paths, and so knows their notifications. */
  boolean isLinked(DeliverySink sink) {
    PathPeer peer = peers.get(sink);
    return peer != null && peer.isLinked();
  }

  PathPeer peerOf(PathConsumer consumer) {
    return Objects.requireNonNull(peers.get(consumer.sink));
  }

  void offer(PathConsumer consumer, PathGrant grant) {
    offered.put(consumer.subject, new Offered(consumer, grant));
    consumer.sink.tell(
        new Reply.PathsForConsumer(
            consumer.id, consumer.paths.stream().map(path -> path.offer).toList(), isEager()));
  }

  /** {@code consumer} is a queue's consumer or a subscriber's cursor, here and below. */
  public void onJoined(Object consumer) {
    Offered offer = offered.get(consumer);
    if (offer != null) {
      offer.grant().onJoined(offer.consumer());
    }
  }

  public void onLeft(Object consumer, Request.ConsumerLeft report) {
    Offered offer = offered.get(consumer);
    if (offer != null) {
      check(report, offer.consumer().paths.size());
      leave(offer, fromClient(report.reason()), left -> offer.grant().onLeft(left, report));
    }
  }

  private static void check(Request.ConsumerLeft report, int paths) {
    if (report.last() < 0
        || report.last() > Long.MAX_VALUE / 2
        || report.taken().stream()
            .anyMatch(run -> run.path() < 0 || run.path() >= paths || run.count() <= 0)) {
      throw new MalformedException("a report on direct paths that it did not have");
    }
  }

  /**
   * Acknowledges in a consumer's place. A receipt for a path that it does not have does nothing.
   */
  public void acknowledge(QueueConsumer consumer, PathReceipt receipt) {
    Offered offer = offered.get(consumer);
    if (offer != null && receipt.path() >= 0 && receipt.path() < offer.consumer().paths.size()) {
      offer.consumer().paths.get(receipt.path()).acknowledge(receipt.mark());
    }
  }

  public void onReceipts(Object consumer, List<Long> marks) {
    List<LinkedPath> paths = linkedPathsOf(consumer);
    for (int i = 0; i < Math.min(paths.size(), marks.size()); i++) {
      paths.get(i).acknowledge(marks.get(i));
    }
  }

  public void onRest(QueueConsumer consumer, Request.ConsumerRest rest) {
    List<LinkedPath> paths = linkedPathsOf(consumer);
    if (rest.path() < 0 || rest.path() >= paths.size()) {
      throw new MalformedException("records of a direct path that it did not have");
    }
    paths.get(rest.path()).fromConsumer.add(rest.offset(), rest.records());
  }

  private List<LinkedPath> linkedPathsOf(Object consumer) {
    Offered offer = offered.get(consumer);
    return offer != null && offer.grant() instanceof LinkedGrant
        ? LinkedGrant.pathsOf(offer.consumer())
        : List.of();
  }

  /** Takes a producer's call about linked paths. One about a grant that is over does nothing. */
  public void handle(Request.OfLinkedGrant request, ClientIdentity client) {
    LinkedGrant grant = linkedGrants.get(request.grant());
    if (grant != null) {
      grant.handle(request, client);
    }
  }

  /**
   * Runs something once no publisher can still be sending on linked paths what a new consumer is
   * owed.
   *
   * @param feedsIt whether the consumer gets the messages that are sent to a topic
   */
  public void whenPublishersKnow(Predicate<Topic> feedsIt, Runnable then) {
    for (LinkedGrant grant : linkedGrants.values()) {
      if (grant.destination.isFencing()
          && grant.destination.target instanceof Topic topic
          && feedsIt.test(topic)) {
        topic.afterFence(() -> whenPublishersKnow(feedsIt, then));
        return;
      }
    }
    then.run();
  }

  /** Call it before a consumer is detached, whether or not it has been offered paths. */
  public void onGone(Object consumer) {
    Offered offer = offered.get(consumer);
    if (offer != null) {
      leave(offer, "a consumer has gone", PathConsumer::onLost);
    }
  }

  private void leave(Offered offer, String reason, Consumer<PathConsumer> settle) {
    offer.grant().fence(reason);
    offered.remove(offer.consumer().subject);
    settle.accept(offer.consumer());
    offer.grant().free(offer.consumer());
  }

  /** A client's words, made fit for an operator's terminal. */
  static String fromClient(String reason) {
    return reason.substring(0, Math.min(reason.length(), LONGEST_REASON)).replaceAll("[^ -~]", "?");
  }
}
