package io.weft.node.connection;

import io.weft.core.access.Right;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.UserStamp;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ConfirmFrame;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.LargeMessageAssembler;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.node.destination.Admission;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NameResolver;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Router;
import io.weft.node.destination.ScheduledMessages;
import io.weft.node.destination.SendTarget;
import io.weft.node.direct.PathProducer;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes in one connection's sends: checks them, drops repeats, passes them to the {@link Router}
 * and confirms them. It also opens and closes their sessions and routes.
 */
final class ProducerHandler {

  private static final String REFUSED = "The message was refused, because ";
  private static final String MEMORY_FULL =
      "The node's heap, or its memoryLimit, has no room for more messages";

  /** On a subscriber's dead letter, the {@code JMSXUserID} that the subscriber says it had. */
  private static final String CLAIMED_USER = "JMS_WeftClaimedUserID";

  final IdTable<ClientSession> sessions = new IdTable<>("session");
  private final IdTable<InboundRoute> routes = new IdTable<>("route");

  /** Routes that the client has closed, which a large message may still be using. */
  private final List<InboundRoute> unbound = new ArrayList<>();

  /** Sessions with confirmations that no one is waiting for, which ride on other frames. */
  private final List<ClientSession> owed = new ArrayList<>();

  final LargeMessageAssembler largeMessages;
  private final ConnectionContext node;
  private final MessageHeap heap;
  private final Store store;
  private final Router router;
  private final int maxMessageSize;
  private final int maxPropertiesSize;
  private final ConnectionWriter output;
  private final UserStamp stamp;

  ProducerHandler(ConnectionContext node, ConnectionWriter output, UserStamp stamp) {
    this.node = node;
    this.stamp = stamp;
    heap = node.heap();
    store = node.store();
    router = node.router();
    maxMessageSize = node.opened().maxMessageSize();
    maxPropertiesSize = node.opened().limits().propertiesSize();
    this.output = output;
    largeMessages = new LargeMessageAssembler(size -> heap.lend(size + stamp.size()));
  }

  /** Takes in a {@code SEND} frame. */
  void send(int sessionId, int routeId, int flags, Decoder frame, ClientIdentity sender) {
    ClientSession session = sessions.get(sessionId);
    InboundRoute route = routes.get(routeId);
    byte[] bytes = frame.array();
    int offset = frame.position();
    int length = frame.remaining();
    route.spend(length);
    check(bytes, offset, length, 0);
    route.checkDestination(bytes, offset, length);
    if (flags == 0 && router.needsOnlyLog(route.destination, bytes, offset)) {
      if (stamp.size() == 0) {
        appendToLog(session, route, bytes, offset, length, sender);
      } else {
        StoredMessage stamped = store(session, flags, bytes, offset, length);
        if (stamped != null) {
          appendToLog(session, route, stamped.bytes(), 0, stamped.length(), sender);
          heap.release(stamped);
        }
      }
      route.renew(false);
    } else {
      StoredMessage message = store(session, flags, bytes, offset, length);
      route.renew(message != null && take(session, route, flags, message, sender, false));
    }
  }

  private void appendToLog(
      ClientSession session,
      InboundRoute route,
      byte[] bytes,
      int offset,
      int length,
      ClientIdentity sender) {
    long sequence = Envelope.sequence(bytes, offset);
    if (isNext(session, sequence, false)) {
      Objects.requireNonNull(route.direct).onSend(bytes, offset, length, false);
      router.publishToLog(route.destination, bytes, offset, length, sender);
      confirm(session, sequence, false, false);
    }
  }

  /**
   * Copies a message out of its frame, and stamps it. If the heap has no room, returns null: the
   * client must send it again, or its transaction fails.
   */
  private @Nullable StoredMessage store(
      ClientSession session, int flags, byte[] bytes, int offset, int length) {
    try {
      return stamp.size() == 0
          ? heap.store(bytes, offset, length)
          : heap.store(bytes, offset, length, stamp);
    } catch (OutOfMemoryError e) {
      // Only the copy was being made, so the node is sound.
      heap.dropEvictable();
      if ((flags & SendFrame.TRANSACTED) != 0) {
        session.transactions.doom("the node's heap had no room for one of its sends");
      } else {
        stall(session, MEMORY_FULL, 0);
      }
      return null;
    }
  }

  /**
   * Tells whether to accept a send, which must be no duplicate and not of a stalled session. If so,
   * advances the session's producer sequence.
   */
  private boolean isNext(ClientSession session, long sequence, boolean journalled) {
    if (session.stalled || sequence <= session.producerSequence.sequence()) {
      return false;
    }
    store.sequences().advance(session.producerSequence, sequence, journalled);
    return true;
  }

  /** Takes in a {@code LARGE_MESSAGE} frame. Its route goes on serving other sessions meanwhile. */
  void announce(int sessionId, int routeId, int flags, int length, ClientIdentity sender) {
    ClientSession session = sessions.get(sessionId);
    InboundRoute route = routes.get(routeId);
    if (session.receivingLargeMessage) {
      throw new MalformedException("two large messages of one session at once");
    }
    route.spend(length);
    route.hold();
    session.receivingLargeMessage = true;
    long breaks = session.breaks;
    largeMessages.expect(
        length,
        whole -> {
          session.receivingLargeMessage = false;
          check(whole, 0, length, 0);
          route.checkDestination(whole, 0, length);
          route.letGo(
              !session.closed
                  && take(
                      session,
                      route,
                      flags,
                      heap.adopt(whole, length, stamp),
                      sender,
                      session.breaks != breaks));
        });
  }

  /** Takes in a {@code FRAGMENT} frame. */
  void fragment(Decoder frame) {
    largeMessages.onFragment(frame);
  }

  /**
   * Takes over a message, and tells whether it needed the journal.
   *
   * @param late whether the transaction that it was sent in, if any, has ended since
   */
  private boolean take(
      ClientSession session,
      InboundRoute route,
      int flags,
      StoredMessage message,
      ClientIdentity sender,
      boolean late) {
    boolean transacted = (flags & SendFrame.TRANSACTED) != 0;
    boolean persistent = !transacted && router.needsJournal(message);
    boolean unkept =
        persistent && route.reviewUnkept() && flagApplies(flags, SendFrame.SYNC_OPTIONAL, message);
    boolean journalled = persistent && !unkept;
    // An unkept send must not overtake the session's earlier ones, or miss a durable subscription
    // that a crash could still bring back.
    boolean waits =
        journalled || (unkept && (session.isAwaitingSync() || store.isDeletionUnsynced()));
    SendTarget destination = route.destination;
    long sequence = Envelope.sequence(message.bytes(), 0);
    boolean awaited = (flags & SendFrame.CONFIRMED) != 0;
    if (!transacted && !session.stalled) {
      admit(session, route, awaited, journalled, message, sender);
    }
    if (isNext(session, sequence, journalled)) {
      if (destination.isDeleted()) {
        reject(session, sequence, destination, awaited);
      } else if (!transacted) {
        if (route.direct != null) {
          route.direct.onSend(message.bytes(), 0, message.length(), awaited);
        }
        if (persistent && flagApplies(flags, SendFrame.STORES_ONLY, message)) {
          router.publishToStores(destination, message, sender);
        } else if (unkept) {
          router.publishUnkept(destination, message, sender, waits);
        } else {
          router.publish(destination, message, sender, false);
        }
      } else if (!late) {
        session.transactions.stage(destination, message, sender);
      }
      confirm(session, sequence, waits, awaited);
    } else if (transacted && session.stalled && !late) {
      // The client sends no transacted message again, so the transaction cannot be whole.
      session.transactions.doom(
          "the node dropped one of its sends while an earlier send waited for room");
    }
    heap.release(message);
    return journalled;
  }

  /**
   * Whether a send has one of the flags about unkept messages. They do not apply to a message that
   * is always journalled, since nobody sees that before its sync.
   */
  private boolean flagApplies(int flags, int flag, StoredMessage message) {
    return (flags & flag) != 0 && !router.isAlwaysJournalled(message);
  }

  /** Stalls the session unless there is room for its message. */
  private void admit(
      ClientSession session,
      InboundRoute route,
      boolean awaited,
      boolean journalled,
      StoredMessage message,
      ClientIdentity sender) {
    Admission admission = router.admission();
    SendTarget holder = router.holderOf(route.destination, message);
    String refusal =
        admission.mayRefuse(holder)
            ? admission.new QuotaCheck().add(holder, message, sender)
            : null;
    String noDisk = journalled ? admission.whyNoDisk(holder, message.footprint()) : null;
    String overLimit = admission.whyOverLimit(sender.account(), holder);
    if (overLimit != null && awaited) {
      stall(session, REFUSED + overLimit, Envelope.sequence(message.bytes(), 0));
    } else if (overLimit != null) {
      stall(session, "It has no room, because " + overLimit, 0);
    } else if (refusal != null
        && (awaited || !route.leftBeforeClientKnew(message.length() - stamp.size()))) {
      // A send that nobody waits for cannot fail, so it is repeated until there is room.
      stall(session, REFUSED + refusal, awaited ? Envelope.sequence(message.bytes(), 0) : 0);
    } else if (!holder.equals(route.destination) && holder.firstFull() != null) {
      // The route's credit says nothing of the queue of repeating messages.
      stall(session, ScheduledMessages.FULL, 0);
    } else if (noDisk != null) {
      stall(session, noDisk, 0);
    } else if (heap.isOverrunBefore(message)) {
      stall(session, MEMORY_FULL, 0);
    }
  }

  /**
   * A send is refused by a stall too. Its number is then not taken, so a client that misses the
   * refusal cannot take it for accepted.
   */
  private void stall(ClientSession session, String reason, long refused) {
    if (!session.stalled) {
      session.stalled = true;
      output.tell(new Reply.Stalled(session.id, reason, refused));
    }
  }

  private void reject(ClientSession session, long sequence, SendTarget deleted, boolean awaited) {
    if (awaited) {
      output.tell(
          new Reply.SendRejected(
              session.id, sequence, Destinations.deleted(deleted.address()).toReply()));
    }
  }

  private void confirm(ClientSession session, long sequence, boolean afterSync, boolean awaited) {
    if (afterSync || (awaited && session.isAwaitingSync())) {
      session.awaitSync(sequence);
      store.whenSynced(session.onSynced);
    } else if (!session.isAwaitingSync()) {
      markSafe(session, sequence, awaited);
    }
  }

  private void markSafe(ClientSession session, long sequence, boolean awaited) {
    if (session.told == session.safe) {
      owed.add(session);
    }
    session.safe = sequence;
    if (awaited) {
      output.write();
    }
  }

  /** Writes the confirmations that are owed. Called when frames are about to leave anyway. */
  void writeConfirmations() {
    for (int i = 0; i < owed.size(); i++) {
      ClientSession session = owed.get(i);
      if (!session.closed) {
        ConfirmFrame.write(output.append(), session.id, session.safe);
      }
      session.told = session.safe;
    }
    owed.clear();
  }

  /** {@code slack} is how far the message may pass the size limits. */
  private void check(byte[] bytes, int offset, int length, int slack) {
    if (length - slack > maxMessageSize) {
      throw new MalformedException(
          "a message of " + length + " bytes, which is past maxMessageSize");
    }
    Envelope.check(bytes, offset, length);
    if (Envelope.bodyOffset(bytes, offset) - slack > maxPropertiesSize) {
      throw new MalformedException("a message whose properties are past maxPropertiesSize");
    }
    if (!stamp.fits(bytes, offset)) {
      throw new MalformedException("a message whose headers cannot be read");
    }
  }

  /** Carries out a call, and answers it now or after a sync. */
  void handle(Request.Sending request, ClientIdentity sender, Consumer<Reply> answer)
      throws RefusedException {
    if (request instanceof Request.OpenSession open) {
      sessions.checkFree(open.session());
      sessions.put(
          open.session(),
          new ClientSession(
              open.session(),
              store.sequences().open(ClientIdentity.own(open.name(), sender.account())),
              node.newTransaction().get(),
              (session, sequence) -> markSafe(session, sequence, true)));
    } else if (request instanceof Request.Resume resume) {
      ClientSession session = sessions.get(resume.session());
      boolean isConfirmed = session.isAllConfirmed();
      session.stalled = false;
      Reply taken = store.sequences().describe(session.producerSequence);
      if (isConfirmed) {
        answer.accept(taken);
      } else {
        store.whenSynced(() -> answer.accept(taken));
      }
      return;
    } else if (request instanceof Request.CloseSession close) {
      close(sessions.remove(close.session()), true);
    } else if (request instanceof Request.Bind bind) {
      routes.checkFree(bind.route());
      Encoder header = new Encoder(0);
      if (!sender.account().hasEverywhere(Right.SEND)) {
        bind.address().write(header);
      }
      NameResolver names = node.destinations().names();
      SendTarget destination = names.toSend(names.read(bind.address()));
      tellIfInTransit(bind.route(), destination);
      routes.put(
          bind.route(),
          new InboundRoute(
              bind.route(),
              destination,
              router.admission(),
              header.toArray(),
              node.paths().addRoute(output, bind.route(), destination, header.toArray()),
              output,
              node.producerCredits(),
              node.scheduler()));
    } else if (request instanceof Request.Unbind unbind) {
      InboundRoute route = routes.remove(unbind.route());
      unbound.removeIf(InboundRoute::isGone);
      route.unbind();
      unbound.add(route);
    } else if (request instanceof Request.CheckShipped check) {
      checkShipped(check.address());
    } else if (request instanceof Request.ProducerJoined joined) {
      join(joined.route(), joined.grant());
    } else if (request instanceof Request.ProducerLeft left) {
      directOf(left.route()).onLeft(left.grant(), left.reason());
    } else if (request instanceof Request.OfLinkedGrant linked) {
      node.paths().handle(linked, sender);
    } else if (request instanceof Request.DeadLetter letter) {
      deadLetter(letter, sender);
      store.whenSynced(() -> answer.accept(Reply.DONE));
      return;
    }
    answer.accept(Reply.DONE);
  }

  /** Call it before the route gets credit, so that the client knows before its first send. */
  private void tellIfInTransit(int route, SendTarget target) {
    List<Address> sentTo = target.parts().isEmpty() ? List.of(target.address()) : target.parts();
    if (node.destinations().homes().leadsToTransit(sentTo)) {
      output.tellIfUnderstood(new Reply.RouteInTransit(route));
    }
  }

  private void checkShipped(Address address) throws RefusedException {
    List<Address> sentTo =
        node.destinations().names().read(address).parts().stream()
            .map(DestinationName.Part::address)
            .toList();
    if (!node.destinations().homes().hasShipped(sentTo)) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE, "Messages for the " + address + " may still be in transit");
    }
  }

  /** Lets a route go direct once none of its earlier sends can be overtaken. */
  private void join(int route, long grant) {
    PathProducer producer = directOf(route);
    boolean isSettled =
        !routes.get(route).isHeld() && sessions.all().stream().noneMatch(each -> each.stalled);
    // A crash could still bring back a durable subscription whose deletion is not synced.
    if (isSettled
        && (store.isDeletionUnsynced()
            || sessions.all().stream().anyMatch(ClientSession::isAwaitingSync))) {
      store.whenSynced(() -> producer.onJoined(grant, true));
    } else {
      producer.onJoined(grant, isSettled);
    }
  }

  private PathProducer directOf(int route) {
    PathProducer direct = routes.get(route).direct;
    if (direct == null) {
      throw new MalformedException("a call about direct paths for a route that can have none");
    }
    return direct;
  }

  private void deadLetter(Request.DeadLetter letter, ClientIdentity sender)
      throws RefusedException {
    byte[] bytes = letter.message();
    check(bytes, 0, bytes.length, stamp.size() == 0 ? 0 : UserStamp.LARGEST);
    StoredMessage message = stamp.size() == 0 ? heap.take(bytes, 0, bytes.length) : restamp(bytes);
    try {
      node.destinations()
          .deadLetters()
          .handIn(
              node.destinations().names().read(letter.from()),
              letter.number() + " of " + sender.id(),
              message,
              letter.attempts(),
              sender.account());
    } finally {
      heap.release(message);
    }
  }

  /** A subscriber could make up its dead letter, so the letter counts as that subscriber's own. */
  private StoredMessage restamp(byte[] letter) throws RefusedException {
    Object claimed =
        new MessageView().wrap(letter, 0, letter.length).property(PropertyNames.USER_ID);
    try {
      return heap.store(
          letter,
          0,
          letter.length,
          claimed instanceof String user ? stamp.and(CLAIMED_USER, user) : stamp);
    } catch (OutOfMemoryError e) {
      // Only the copy was being made, so the node is sound.
      heap.dropEvictable();
      throw new RefusedException(ErrorCode.LIMIT, MEMORY_FULL);
    }
  }

  private void close(ClientSession session, boolean clean) {
    session.closed = true;
    session.transactions.close(clean);
    store.sequences().close(session.producerSequence, clean);
  }

  void close(boolean clean) {
    largeMessages.discard();
    sessions.all().forEach(session -> close(session, clean));
    routes.all().forEach(InboundRoute::close);
    unbound.forEach(InboundRoute::close);
  }

  void onPolicies() {
    for (InboundRoute route : routes.all()) {
      route.reviewQuotas();
      tellIfInTransit(route.id, route.destination);
    }
  }

  /** Has the routes that are already open count for direct paths, which the link now allows. */
  void onPeerAdded() {
    for (InboundRoute route : routes.all()) {
      if (route.direct != null) {
        node.paths().onPeerAdded(output, route.direct);
      }
    }
  }

  int countRoutes() {
    return routes.size();
  }

  /** The destinations to which the connection has open routes. */
  Stream<Destination> destinations() {
    return routes.all().stream().flatMap(route -> route.destination.reach().stream());
  }
}
