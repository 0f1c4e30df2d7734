package io.weft.node.connection;

import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.message.UserStamp;
import io.weft.core.protocol.AckFrame;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.FetchFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.Printable;
import io.weft.core.transport.NodeLink;
import io.weft.node.access.Caller;
import io.weft.node.admin.AdminHandler;
import io.weft.node.admin.BackupHandler;
import io.weft.node.admin.StatsHandler;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.Partitions;
import io.weft.node.topic.SubscriberCursor;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one client connection: reads its frames and passes each to a handler. An error
 * on it closes only this connection. For the node's thread.
 */
public final class ClientConnection {
  private static final Logger LOG = System.getLogger("io.weft.node");

  /** The bytes of output that a client may leave unread, beyond one message of the largest size. */
  private static final int UNREAD_LIMIT = 16 << 20;

  /** About the heap that a connection takes, and each of its sessions, routes and consumers. */
  private static final int CONNECTION_BYTES = 8 * 1024;

  private static final int SESSION_BYTES = 500;
  private static final int ROUTE_BYTES = 550;
  private static final int CONSUMER_BYTES = 600;

  /** How long a client may leave a large message unread while others wait for its memory. */
  private static final int UNREAD_TICKS = 30;

  /**
   * More bytes in one tick than pings alone make. A client that sends so much is streaming, and its
   * next ping may be queued far behind its messages.
   */
  private static final int STREAMING_BYTES = 1024;

  private static final long QUIET_MILLIS = 500;

  private final ConnectionReader input;
  private final Frames frames = new Frames();

  private final ConnectionContext node;
  private final ClientConnections connections;
  private final MemoryAccount account;

  private final NodeLink link;
  private final Caller caller;
  private final Runnable onBlocked;
  private final ConnectionWriter output;
  private final ConsumerHandler consumers;
  private final ProducerHandler producers;
  private final TransactionHandler transactions;
  private final AdminHandler admin;
  private final StatsHandler stats;
  private final BackupHandler backup;
  private final CallAuditor auditor;
  private final long number;
  private @Nullable ClientIdentity client;

  /**
   * How long the client has been silent. It is counted in the node's ticks, so that a pause of the
   * node itself is not held against the client.
   */
  private long silentTicks;

  private long allowedSilence = 30;

  private long readSinceTick;
  private long flushedAt;
  private int unreadTicks;
  private long charged;
  private boolean wantsPaths;
  private boolean isClaiming;
  private List<String> toldReplicas = List.of();
  private int toldPartitions;

  /** Whether the link has left the TCP socket, and so any TLS, behind. */
  private boolean hasMoved;

  /** The connection's state is gone, though its link may stay until the client has closed it. */
  private boolean ended;

  private boolean closed;

  ClientConnection(
      ConnectionContext node,
      ClientConnections connections,
      long number,
      NodeLink link,
      Caller caller,
      Runnable onBlocked) {
    this.node = node;
    this.connections = connections;
    this.number = number;
    this.link = link;
    this.caller = caller;
    this.onBlocked = onBlocked;
    account = node.heap().account();
    output = new ConnectionWriter(node.scheduler(), account, caller.capabilities(), this::flush);
    producers = new ProducerHandler(node, output, UserStamp.of(caller.account().name()));
    input =
        new ConnectionReader(
            node.inboundMemory(),
            node.opened().maxMessageSize(),
            producers.largeMessages,
            onBlocked);
    consumers =
        new ConsumerHandler(
            node.destinations(),
            node.store(),
            node.paths(),
            node.opened().redelivery(),
            link,
            output);
    transactions = new TransactionHandler(node, producers.sessions, consumers);
    admin =
        new AdminHandler(
            node.destinations(), node.router(), node.heap(), node.store(), node.guard());
    stats = new StatsHandler(node.statistics(), node.scheduler().host(), caller.account());
    backup =
        new BackupHandler(
            node.store(), node.scheduler().host(), node.partitions(), connections.backups);
    auditor = new CallAuditor(node, admin, caller);
    link.onMoved(this::onMoved);
  }

  /** Lets the connection have the direct paths that TCP ruled out. */
  private void onMoved() {
    hasMoved = true;
    if (client != null && wantsPaths && !ended) {
      node.paths().addPeer(output, client, link, caller.capabilities());
      producers.onPeerAdded();
    }
  }

  long number() {
    return number;
  }

  NodeSnapshot.Client describe() {
    String clientId = client == null ? "" : client.clientId();
    return new NodeSnapshot.Client(
        number,
        caller.account().name(),
        clientId,
        caller.address(),
        link.scheme(),
        caller.encrypted() && !hasMoved);
  }

  Stream<SubscriberCursor> readers() {
    return consumers.readers();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Handles one batch of frames, and tells whether any bytes moved. */
  public boolean poll() {
    if (closed || endIfRevoked()) {
      return false;
    }
    try {
      int moved = input.poll(link);
      if (moved > 0) {
        readSinceTick += moved;
        silentTicks = ended || client == null ? silentTicks : 0;
        for (FrameKind kind = input.next(); kind != null; kind = closed ? null : input.next()) {
          handle(kind, input.body());
        }
      }
      return output.flush(link) + moved > 0;
    } catch (IOException e) {
      lose(e);
    } catch (MalformedException e) {
      expel(e.getMessage());
    }
    return true;
  }

  /**
   * Disconnects the client if its user's rights or password have changed, and tells whether the
   * connection is closed. If the client reconnects, all that it reopens is checked afresh.
   */
  private boolean endIfRevoked() {
    if (caller.account().isRevoked()) {
      disconnect("The rights or the password of " + caller.account() + " have changed");
    }
    return closed;
  }

  private void expel(@Nullable String whatItSent) {
    LOG.log(Level.WARNING, "Closed a connection that sent " + whatItSent);
    disconnect("The client sent " + whatItSent);
  }

  /** Asks the link to ring its bell; poll once more before sleeping. */
  public void arm() {
    try {
      // A socket that is not being read would ring the bell without end, so arm it only for credit.
      if (!input.isWaiting()) {
        link.arm(!output.isEmpty());
      } else if (!output.isEmpty()) {
        link.armForCredit();
      }
    } catch (IOException e) {
      lose(e);
    }
  }

  private void handle(FrameKind kind, Decoder frame) {
    if (ended) {
      return;
    }
    switch (kind) {
      case SEND -> SendFrame.read(frame, frames);
      case LARGE_MESSAGE -> SendFrame.readLarge(frame, node.opened().maxMessageSize(), frames);
      case FRAGMENT -> producers.fragment(frame);
      case ACK -> AckFrame.read(frame, consumers);
      case FETCH -> FetchFrame.read(frame, consumers);
      case CALL -> CallFrame.read(frame, frames);
      default -> throw new MalformedException("a " + kind + " frame, which only a node sends");
    }
  }

  /** Takes the frames that need to know who the client is. */
  private final class Frames implements SendFrame.Handler, CallFrame.Handler {
    @Override
    public void onSend(int session, int route, int flags, Decoder message) {
      producers.send(session, route, flags, message, client());
    }

    @Override
    public void onLargeSend(int session, int route, int flags, int length) {
      producers.announce(session, route, flags, length, client());
    }

    @Override
    public void onCall(int call, int size, Request request) {
      call(
          auditor.beforeCall(request, client, heldUntilLeadConfirmed(request, answerTo(call))),
          size,
          request);
      auditor.afterCall();
    }

    @Override
    public void onUnknownCall(int call, String what) {
      answerTo(call)
          .accept(
              new Reply.Failed(
                  ErrorCode.UNSUPPORTED,
                  "This node does not know the client's request (" + what + "). Upgrade the node"));
    }
  }

  /**
   * Holds back the answers that a leader which was deposed unawares could get wrong. It does not
   * know who has a client id, nor which queues and subscriptions there are.
   */
  private Consumer<Reply> heldUntilLeadConfirmed(Request request, Consumer<Reply> answer) {
    boolean holdsAll = request instanceof Request.ClaimClientId || request instanceof Request.Find;
    boolean holdsRefusals =
        request instanceof Request.Unsubscribe
            || request instanceof Request.Join
            || request instanceof Request.Managing;
    if (!holdsAll && !holdsRefusals) {
      return answer;
    }
    return reply -> {
      if (holdsAll || reply instanceof Reply.Failed) {
        node.store().whenStillLeading(() -> answer.accept(reply));
      } else {
        answer.accept(reply);
      }
    };
  }

  private ClientIdentity client() {
    if (client == null) {
      throw new MalformedException("a frame before it opened the connection");
    }
    return client;
  }

  private Consumer<Reply> answerTo(int call) {
    if (output.hasTooManyUnreadAnswers()) {
      throw new MalformedException("more and more calls, and did not read the answers");
    }
    return reply -> {
      if (call != 0) {
        output.answer(call, reply);
      }
    };
  }

  private void call(Consumer<Reply> answer, int size, Request request) {
    try {
      if (request instanceof Request.Open open && client == null) {
        open(open);
        answer.accept(
            node.opened()
                .forUser(
                    caller.account().name(),
                    node.scheduler().host().millis(),
                    node.partitioning()));
      } else {
        checkAllowedOnFollower(request);
        node.guard().checkFrame(request, size);
        checkAndHandle(request, answer);
      }
    } catch (RefusedException refusal) {
      answer.accept(refusal.toReply());
    }
    recount();
  }

  private void checkAndHandle(Request request, Consumer<Reply> answer) throws RefusedException {
    if (request instanceof Request.Bind bind
        && node.remotePartGuard().mustAsk(client(), bind.address())) {
      node.guard().checkRoomForProducer();
      node.remotePartGuard()
          .check(client(), bind.address(), verdict -> onVerdict(verdict, request, answer));
      return;
    }
    node.guard().check(request, client());
    if (!caller.capabilities().has(Capabilities.PARTITIONS)) {
      node.locator().checkEarlierClient(request);
    }
    if (request instanceof Request.ClaimClientId claim) {
      checkClaimable(claim.clientId());
      isClaiming = true;
      node.clientIdGuard()
          .check(
              client(),
              claim.clientId(),
              verdict -> {
                isClaiming = false;
                onVerdict(verdict, request, answer);
              });
    } else {
      handle(request, client(), answer);
    }
  }

  /** Goes on with a call whose check may have waited for other partitions. */
  private void onVerdict(Reply verdict, Request request, Consumer<Reply> answer) {
    try {
      if (verdict instanceof Reply.Failed) {
        answer.accept(verdict);
      } else if (!ended) {
        handle(request, client(), answer);
      }
    } catch (RefusedException refusal) {
      answer.accept(refusal.toReply());
    } catch (MalformedException e) {
      expel(e.getMessage());
    }
    recount();
  }

  private void recount() {
    long bytes =
        ended
            ? 0
            : CONNECTION_BYTES
                + link.heapBytes()
                + (long) producers.sessions.size() * SESSION_BYTES
                + (long) producers.countRoutes() * ROUTE_BYTES
                + (long) consumers.count() * CONSUMER_BYTES;
    if (bytes != charged) {
      account.charge(MemoryUse.CONNECTIONS, bytes - charged);
      charged = bytes;
      node.recount().run();
    }
  }

  private void checkAllowedOnFollower(Request request) throws RefusedException {
    if (node.isFollower()
        && !(request instanceof Request.GetSnapshot
            || request instanceof Request.GetMachines
            || request instanceof Request.Ping
            || request instanceof Request.Sync
            || request instanceof Request.Goodbye)) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "This replica is not the leader, and serves only statistics");
    }
  }

  private void open(Request.Open open) throws RefusedException {
    ClientIdentity opened = ClientIdentity.of(open.origin(), caller.account());
    connections.open(this, opened, node.guard());
    node.temporaries().arrive(opened.id());
    client = opened;
    toldPartitions = node.partitions().count();
    output.setLargeSize(open.largeSize());
    wantsPaths = open.direct();
    if (wantsPaths) {
      node.paths().addPeer(output, opened, link, caller.capabilities());
    }
    allowedSilence = Math.max(1, open.silenceMillis() / 1000) + 1;
  }

  private void handle(Request request, ClientIdentity sender, Consumer<Reply> answer)
      throws RefusedException {
    if (request instanceof Request.Receiving receiving) {
      consumers.handle(receiving, sender, answer);
    } else if (request instanceof Request.Sending sending) {
      producers.handle(sending, sender, answer);
    } else if (request instanceof Request.Transacting transacting) {
      transactions.handle(transacting, sender, answer);
    } else if (request instanceof Request.Locating locating) {
      locate(locating, sender, answer);
    } else if (request instanceof Request.Managing managing) {
      admin.handle(managing, sender, answer);
    } else if (request instanceof Request.ChangeMembership change) {
      answer.accept(AdminHandler.changeMembership(node.group(), change, sender));
    } else if (request instanceof Request.MoveLead move) {
      answer.accept(AdminHandler.moveLead(node.group(), move, sender));
    } else if (request instanceof Request.Arranging arranging) {
      answer.accept(AdminHandler.arrange(node.group(), arranging, sender));
    } else if (request instanceof Request.ReadBackup read) {
      backup.handle(read, sender, answer);
    } else if (request instanceof Request.CutBackup cut) {
      backup.handle(cut, sender, answer);
    } else if (request instanceof Request.Ping) {
      answer.accept(new Reply.Time(node.scheduler().host().millis()));
    } else if (request instanceof Request.Lags) {
      answer.accept(StatsHandler.lags(consumers.readers(), producers.destinations(), sender.id()));
    } else if (request instanceof Request.GetSnapshot snapshot) {
      stats.handle(snapshot, answer);
    } else if (request instanceof Request.Goodbye
        && producers.sessions.size() == 0
        && !consumers.hasReadQueues()) {
      // It has acknowledged nothing, and its sends were confirmed before their sessions closed.
      end(true);
      answer.accept(Reply.DONE);
    } else if (handleDurably(request, sender)) {
      node.store().whenSynced(() -> answer.accept(Reply.DONE));
    } else {
      handleAtOnce(request, sender);
      answer.accept(Reply.DONE);
    }
  }

  private void locate(Request.Locating request, ClientIdentity sender, Consumer<Reply> answer) {
    // The client may have been told of further partitions since the last tick.
    node.destinations().homes().notePartitions();
    if (request instanceof Request.Locate name) {
      node.locator().locate(name, sender, answer);
    } else if (request instanceof Request.LocateSubscription subscription) {
      node.locator().locate(subscription, sender, caller.address(), answer);
    } else if (request instanceof Request.LocateExisting existing) {
      node.locator().locate(existing, answer);
    } else {
      node.search().locate(((Request.LocateBranch) request).xid(), answer);
    }
  }

  /** Carries out the calls whose answers wait for a sync, and tells whether this was one. */
  private boolean handleDurably(Request request, ClientIdentity sender) throws RefusedException {
    if (request instanceof Request.Unsubscribe unsubscribe) {
      node.destinations().subscriptions().unsubscribe(sender, unsubscribe.name());
    } else if (request instanceof Request.Goodbye) {
      end(true);
      node.destinations().withdrawExposures();
    } else {
      return request instanceof Request.Sync;
    }
    return true;
  }

  private void handleAtOnce(Request request, ClientIdentity sender) throws RefusedException {
    if (request instanceof Request.ClaimClientId claim) {
      claim(sender, claim.clientId());
    } else if (request instanceof Request.CreateTemporary create) {
      node.temporaries().create(create.address(), sender.id());
    } else if (request instanceof Request.DeleteTemporary delete) {
      node.temporaries().delete(delete.address(), sender.id());
    } else {
      throw new MalformedException("a second request to open the connection");
    }
  }

  private void checkClaimable(String clientId) {
    if (isClaiming
        || !client().clientId().isEmpty()
        || clientId.isEmpty()
        || clientId.length() > Address.LONGEST_NAME) {
      throw new MalformedException("a second, empty or overlong client id");
    }
  }

  private void claim(ClientIdentity sender, String clientId) throws RefusedException {
    if (node.partitions().self() == Partitions.FIRST) {
      connections.claim(clientId, sender.account());
    }
    client = sender.withClientId(clientId);
  }

  private void flush() {
    if (closed) {
      return;
    }
    try {
      producers.writeConfirmations();
      flushedAt = output.flush(link) > 0 ? node.scheduler().now() : flushedAt;
      if (output.pending() > (long) UNREAD_LIMIT + node.opened().maxMessageSize()) {
        lose(new IOException("it does not read its answers"));
      } else if (!output.isEmpty()) {
        onBlocked.run();
      }
    } catch (IOException e) {
      // Frames that the client sent before the link broke are still to be read. The poll that reads
      // them closes the connection.
      onBlocked.run();
    }
  }

  void onPolicies() {
    if (!ended) {
      consumers.onPolicies();
      producers.onPolicies();
    }
  }

  void tick() {
    output.trim();
    if (endIfRevoked()) {
      return;
    }
    tellReplicas();
    if (client != null && !ended && toldPartitions < node.partitions().count()) {
      toldPartitions = node.partitions().count();
      output.tellIfUnderstood(new Reply.PartitionsAdded(toldPartitions));
    }
    backup.tick();
    boolean isUploadUnanswered =
        readSinceTick >= STREAMING_BYTES
            && client != null
            && !ended
            && node.scheduler().now() - flushedAt >= QUIET_MILLIS;
    readSinceTick = 0;
    unreadTicks = output.takeIsStuck() && account.isContended() ? unreadTicks + 1 : 0;
    if (unreadTicks > UNREAD_TICKS) {
      LOG.log(
          Level.WARNING,
          "Closed a connection that left a large message unread for "
              + UNREAD_TICKS
              + " seconds, while others waited for its memory");
      close();
    } else if (!input.tick()) {
      expel(ConnectionReader.TOO_SLOW);
    } else if (input.isWaiting() || isUploadUnanswered) {
      // The client's pings are stuck behind its messages and get no answer. Send it a sign of life,
      // or it would take the node for dead.
      if (output.isEmpty()) {
        tell(new Reply.Queued());
      }
    } else if (++silentTicks > allowedSilence) {
      LOG.log(
          Level.INFO,
          "Closed a connection%s that was silent for %s seconds"
              .formatted(
                  caller.address().isEmpty() ? "" : " from " + caller.address(), allowedSilence));
      close();
    }
  }

  private void tellReplicas() {
    List<String> addresses = node.group() == null ? toldReplicas : node.group().clientAddresses();
    if (client != null && !ended && !addresses.equals(toldReplicas)) {
      toldReplicas = addresses;
      output.tellIfUnderstood(new Reply.Replicas(addresses));
    }
  }

  void tell(Reply notification) {
    output.tell(notification);
  }

  /** Tells the client why, if the link has room, and closes the connection. */
  void disconnect(String reason) {
    tell(new Reply.Disconnected(reason));
    flush();
    close();
  }

  private void lose(IOException cause) {
    if (!ended) {
      LOG.log(
          Level.DEBUG,
          () -> "Lost a connection over " + link.scheme() + ": " + Printable.reason(cause));
    }
    close();
  }

  void close() {
    if (!closed) {
      closed = true;
      link.close();
      input.close();
      end(false);
      output.close();
      connections.onClosed(this, caller);
    }
  }

  private void end(boolean clean) {
    if (!ended) {
      ended = true;
      auditor.close();
      consumers.close(clean);
      producers.close(clean);
      backup.close();
      node.paths().removePeer(output);
      if (client != null) {
        if (!clean) {
          node.branches().lose(client.id());
        } else {
          node.destinations().subscriptions().stopAwaiting(client.id());
        }
        node.branches().abandonParts(client.id());
        node.temporaries().leave(client.id(), clean);
        connections.onEnded(client);
      }
      recount();
    }
  }
}
