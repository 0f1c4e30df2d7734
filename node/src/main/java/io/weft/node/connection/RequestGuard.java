package io.weft.node.connection;

import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ConnectionLimits;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.node.admin.AdminHandler;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NameRights;
import io.weft.node.destination.NamedSubscription;
import io.weft.node.destination.RefusedException;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.partition.PlacementKey;
import io.weft.node.transaction.XaBranches;
import java.util.List;

/**
 * Refuses the calls that a user has no right to make, or that would pass a limit, before they have
 * any effect. A message needs no check of its own: it can only follow a route that was let through.
 */
public final class RequestGuard implements AdminHandler.Guard {
  private static final int HEAP_FOR_A_DESTINATION = 8 * 1024;
  private static final int SPARE_LINKS = 256;

  private final Destinations destinations;
  private final NameRights rights;
  private final XaBranches branches;
  private final ConnectionLimits limits;
  private final MemoryAccount account;
  private final long mostConnections;
  private final long mostDestinations;
  private final long longestName;
  private final long longestSelector;
  private final long largestFrame;

  public RequestGuard(
      Settings settings, MemoryAccount account, Destinations destinations, XaBranches branches) {
    this.account = account;
    this.destinations = destinations;
    this.branches = branches;
    rights = new NameRights(destinations);
    limits = ConnectionLimits.of(settings);
    mostConnections = settings.get(LimitSettings.MAX_CONNECTIONS);
    long given = settings.get(LimitSettings.MAX_DESTINATIONS);
    mostDestinations = given > 0 ? given : account.heap() / HEAP_FOR_A_DESTINATION;
    longestName = settings.get(LimitSettings.MAX_NAME_LENGTH);
    longestSelector = settings.get(LimitSettings.MAX_SELECTOR_LENGTH);
    largestFrame = settings.get(LimitSettings.MAX_FRAME_SIZE);
  }

  void checkConnections(int count, UserAccount user, int ofUser) throws RefusedException {
    long most = user.limits().connections();
    if (ofUser > most) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node takes at most "
              + most
              + " connections from "
              + user
              + " (that user's maxConnections)");
    }
    atMost(count, mostConnections, LimitSettings.MAX_CONNECTIONS, "connections");
    checkHeap("connection", account.heap() / 64);
  }

  /**
   * Refuses a request if the heap is full. {@code overdraft} is how far past the limit the node may
   * be, so that clients can still connect and consume when backlogs have filled it.
   */
  private void checkHeap(String what, long overdraft) throws RefusedException {
    if (account.freeOfBacklog() < -overdraft) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node's heap of "
              + Printable.size(account.heap())
              + " has no room for another "
              + what
              + ". Close or consume some, or give the node a larger heap (-Xmx)");
    }
  }

  /**
   * Whether the node, or a user, has too many links. Some beyond {@code maxConnections} are
   * allowed, for clients that are replacing a connection or are about to be refused.
   */
  boolean isSwamped(int links, UserAccount user, int ofUser) {
    return links > mostConnections + SPARE_LINKS
        || ofUser - SPARE_LINKS > user.limits().connections();
  }

  void checkFrame(Request request, int size) throws RefusedException {
    // These grow with messages, and not with anything that a user types.
    if (!(request instanceof Request.DeadLetter
        || request instanceof Request.ConsumerLeft
        || request instanceof Request.ConsumerRest
        || request instanceof Request.ProducerRest)) {
      atMost(size, largestFrame, LimitSettings.MAX_FRAME_SIZE, "bytes in a call");
    }
  }

  void check(Request request, ClientIdentity sender) throws RefusedException {
    if (request instanceof Request.Bind bind) {
      checkUse(sender, Right.SEND, bind.address());
      checkRoomForProducer();
    } else if (request instanceof Request.CheckShipped check) {
      checkName(check.address().name());
      for (DestinationName.Part part : destinations.names().read(check.address()).parts()) {
        sender.require(Right.SEND, part.address());
      }
    } else if (request instanceof Request.Receiving receiving) {
      checkReceiving(receiving, sender);
    } else if (request instanceof Request.Transacting transacting) {
      branches.checkOwner(transacting, sender);
      if (request instanceof Request.XaStart) {
        checkHeap("transaction", account.heap() / 64);
      }
    } else if (request instanceof Request.OpenSession open && open.session() >= limits.sessions()) {
      throw new MalformedException("a session past maxSessions");
    } else if (request instanceof Request.DeadLetter letter) {
      checkDeadLetter(letter.from(), letter.message(), sender);
    } else if (request instanceof Request.CreateTemporary create) {
      checkName(create.address().name());
      sender.require(Right.CREATE, create.address());
      if (!destinations.exists(create.address())) {
        checkRoom(1);
        destinations.homes().checkRoomInAll(1);
      }
    } else if (request instanceof Request.Move move && move.create()) {
      checkUse(sender, Right.MANAGE, new Address(Address.Kind.QUEUE, move.target()));
    } else if (request instanceof Request.Locate locate) {
      checkName(locate.name().name());
    } else if (request instanceof Request.LocateSubscription locate) {
      checkName(locate.name());
      checkSelector(locate.spec().selector());
      checkName(locate.spec().topic().name());
    } else if (request instanceof Request.ClaimClientId claim) {
      checkName(claim.clientId());
    }
  }

  void checkRoomForProducer() throws RefusedException {
    checkHeap("producer", account.heap() / 64);
  }

  /**
   * Accepts dead letters only from a subscriber. Otherwise an operator's retry could inject one
   * into a queue.
   */
  private void checkDeadLetter(Address from, byte[] message, ClientIdentity sender)
      throws RefusedException {
    Envelope.check(message, 0, message.length);

    List<DestinationName.Part> parts = destinations.names().read(from).parts();
    for (DestinationName.Part part : parts) {
      sender.require(Right.CONSUME, part.address());
    }
    // A composite or a forward can bring a lasting topic a message that was sent to a queue.
    Address sentTo = new MessageView().wrap(message, 0, message.length).destination();
    if (!parts.stream().allMatch(part -> part.address().isTopic())
        || sentTo == null
        || (from.isTemporary() && !sentTo.isTopic())) {
      throw sender.forbid("may hand in only a topic's message as a dead letter");
    }
    if (from.isTemporary() && destinations.exists(from)) {
      destinations.topicToConsume(from, sender.id());
    }
  }

  private void checkReceiving(Request.Receiving request, ClientIdentity sender)
      throws RefusedException {
    if (request.consumer() >= limits.consumers()) {
      throw new MalformedException("a consumer past maxConsumers");
    }
    if (request instanceof Request.Consume
        || request instanceof Request.Subscribe
        || request instanceof Request.Join) {
      checkHeap("consumer", account.heap() / 32);
    }
    if (request instanceof Request.Consume consume) {
      checkSelector(consume.selector());
      checkUse(sender, Right.CONSUME, consume.queue());
    } else if (request instanceof Request.Subscribe subscribe) {
      checkUse(sender, Right.CONSUME, subscribe.topic());
    } else if (request instanceof Request.Join join) {
      checkJoin(join.name(), join.spec(), sender);
    }
  }

  private void checkJoin(String name, SubscriptionSpec spec, ClientIdentity sender)
      throws RefusedException {
    checkName(name);
    checkSelector(spec.selector());
    DestinationName topic = checkUse(sender, Right.CONSUME, spec.topic());
    NamedSubscription existing = destinations.subscriptions().find(sender, name, spec.durable());
    if (spec.durable()
        && (existing == null || !existing.spec().equals(spec.withTopic(topic.address())))) {
      for (DestinationName.Part part : topic.parts()) {
        sender.require(Right.CREATE, part.address());
      }
    }
    if (existing == null) {
      checkRoom(destinations.exists(topic.address()) ? 1 : 2);
      destinations
          .homes()
          .checkRoomToPlace(
              topic,
              false,
              List.of(PlacementKey.ofSubscription(sender.clientId(), name, spec.durable())));
    }
  }

  /** Whether a join would delete a durable subscription that has another topic or selector. */
  boolean wouldReplace(Request.Join join, ClientIdentity sender) {
    SubscriptionSpec spec = join.spec();
    NamedSubscription existing = destinations.subscriptions().find(sender, join.name(), true);
    try {
      return spec.durable()
          && existing != null
          && !existing
              .spec()
              .equals(spec.withTopic(destinations.names().read(spec.topic()).address()));
    } catch (RefusedException e) {
      return false;
    }
  }

  private DestinationName checkUse(ClientIdentity sender, Right right, Address given)
      throws RefusedException {
    checkName(given.name());
    DestinationName name = destinations.names().read(given);
    checkUse(sender, right, name);
    return name;
  }

  void checkUse(ClientIdentity sender, Right right, DestinationName name) throws RefusedException {
    checkRoom(rights.check(sender, right, name));
    destinations.homes().checkRoomToPlace(name, right != Right.CONSUME, List.of());
  }

  @Override
  public void checkRoom(int more) throws RefusedException {
    if (more > 0) {
      atMost(
          (long) destinations.count() + more,
          mostDestinations,
          LimitSettings.MAX_DESTINATIONS,
          "destinations and subscriptions");
      checkHeap("destination", 0);
    }
  }

  void checkName(String name) throws RefusedException {
    atMost(name.length(), longestName, LimitSettings.MAX_NAME_LENGTH, "characters in a name");
  }

  @Override
  public void checkSelector(String selector) throws RefusedException {
    atMost(
        selector.length(),
        longestSelector,
        LimitSettings.MAX_SELECTOR_LENGTH,
        "characters in a selector");
  }

  private static void atMost(long count, long limit, Setting<?> setting, String what)
      throws RefusedException {
    if (count > limit) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node takes at most " + limit + " " + what + " (" + setting.name() + ")");
    }
  }
}
