package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.AnswerFrame;
import io.weft.core.protocol.CallFrame;
import io.weft.core.protocol.ConfirmFrame;
import io.weft.core.protocol.CreditFrame;
import io.weft.core.protocol.DeliverFrame;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.FrameWriter;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.LogFrame;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of the protocol for one connection in one partition, across successive links.
 * When a link is lost the engine is <em>down</em>; given a new one, it restores what the node knew
 * of it, and is <em>up</em> again. One that is down, and for which nobody dials until it is needed,
 * is <em>dormant</em>.
 */
public final class Engine {
  /** How often {@link #tick} is to be called. */
  public static final long TICK_NANOS = 500_000_000;

  /**
   * The largest message that any node delivers. The node's current limit is no bound, since it may
   * hold messages from when that limit was higher.
   */
  private static final int LARGEST_DELIVERY = (512 << 20) + FrameReader.OVERHEAD;

  public static final Logger LOG = System.getLogger("io.weft.jms");

  final FrameWriter writer = new FrameWriter();
  final IdTable<SendStream> sendStreams = new IdTable<>("session");
  final Inboxes inboxes = new Inboxes(this);
  final ProducerRoutes routes = new ProducerRoutes(this);
  final DirectSends direct = new DirectSends(this);
  private final NodeLease lease = new NodeLease(this);
  final ConnectionState connectionState = new ConnectionState(this);
  final LagReports lags = new LagReports(this);
  final ConnectionCounters counts;
  final Engines engines;
  final DeadLetterSender deadLetters = new DeadLetterSender(this);
  final NodeClock nodeClock;
  final Settings settings;

  /** The connection's own policy, which replaces those of its destinations. */
  final @Nullable RedeliveryPolicy redelivery;

  final ClientMemory memory;
  final java.time.Clock wallClock;
  final LongSupplier nanoClock;
  final long origin;

  /** Until a driver sets its own, jobs run at once. */
  Offloader offloader =
      new Offloader() {
        @Override
        public <T> void offload(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
          Offloader.complete(job, onDone, onFailure).run();
        }
      };

  /** The size from which a message is sent as a large message, in fragments. */
  final int largeSize;

  private final PendingCalls calls = new PendingCalls();
  private final Heartbeat heartbeat;
  private FrameReader reader = new FrameReader();
  private final ConfirmFrame.Handler onConfirm =
      (session, sequence) -> sendStreams.get(session).onConfirm(sequence);
  private @Nullable ClientLink link;
  private Reply.@Nullable Opened parameters;
  private @Nullable Throwable lastLoss;
  private @Nullable Failure failure;
  private Consumer<Reply.BranchEnded> onBranchEnded = ended -> {};
  private Consumer<List<String>> onReplicas = addresses -> {};
  private volatile Runnable onWake = () -> {};

  /** The inboxes that have been granted memory, by any thread, since the last poll. */
  private final Queue<Inbox> granted = new ConcurrentLinkedQueue<>();

  private volatile Capabilities nodeCapabilities = Capabilities.OWN;
  private volatile boolean woken;
  private boolean up;
  private boolean blocked;
  private boolean unfinished;
  private boolean syncing;
  private long batchesHeard;
  private long restorations;
  private int partition;
  private boolean dialing;

  /** While the engine is down: whether a thread may be waiting for its next link. */
  private boolean isAwaited = true;

  private boolean isArmed;
  private boolean isArmedForRoom;

  /** Why the last dialling was given up, while the engine is dormant. */
  private @Nullable Failure dormancy;

  /**
   * Counts the sends that were dropped while their sessions closed, with no caller or listener to
   * tell.
   */
  private long droppedInClosing;

  /** {@code origin} is a random number that names this connection. */
  public Engine(
      Settings settings,
      long origin,
      java.time.Clock wallClock,
      LongSupplier nanoClock,
      ClientMemory memory) {
    this(settings, origin, wallClock, nanoClock, memory, null);
  }

  /** Makes the engine for a further partition of the first one's connection. */
  Engine(Engine first, int partition) {
    this(first.settings, first.origin, first.wallClock, first.nanoClock, first.memory, first);
    this.partition = partition;
    offloader = first.offloader;
    onBranchEnded = first.onBranchEnded;
    onWake = first.onWake;
    inboxes.onGap = first.inboxes.onGap;
  }

  private Engine(
      Settings settings,
      long origin,
      java.time.Clock wallClock,
      LongSupplier nanoClock,
      ClientMemory memory,
      @Nullable Engine first) {
    counts = first == null ? new ConnectionCounters() : first.counts;
    engines = first == null ? new Engines(this) : first.engines;
    this.settings = settings;
    this.memory = memory;
    this.origin = origin;
    this.wallClock = wallClock;
    this.nanoClock = nanoClock;
    redelivery = RedeliveryPolicy.ofClient(settings).orElse(null);
    heartbeat = new Heartbeat(settings);
    nodeClock = new NodeClock(wallClock);
    largeSize =
        (int)
            Math.max(
                FrameWriter.MIN_LARGE_MESSAGE, settings.get(ClientSettings.MIN_LARGE_MESSAGE_SIZE));
  }

  static long ticks(long millis) {
    return (TimeUnit.MILLISECONDS.toNanos(millis) + TICK_NANOS - 1) / TICK_NANOS;
  }

  static void warnOnce(String line) {
    if (LogOnce.isNew(line)) {
      LOG.log(Level.WARNING, line);
    }
  }

  /** Takes ownership of a new link. Call only while the engine has none. */
  public void connect(ClientLink newLink, boolean isReplica, Capabilities ofNode) {
    if (failure != null) {
      newLink.close();
      return;
    }
    link = newLink;
    dormancy = null;
    isArmed = false;
    nodeCapabilities = ofNode;
    counts.setTransport(newLink.scheme());
    reader = new FrameReader();
    heartbeat.onLink(isReplica);
    long askedAt = wallClock.millis();
    // A whole frame is buffered before its message can be refused, so it must not be large.
    int longestWhole =
        (int) Math.min(largeSize, Math.min(memory.heap() / 256, FrameReader.OVERHEAD / 2));
    callAtOnce(
        new Request.Open(
            origin,
            settings.get(ClientSettings.CONNECTION_TTL),
            longestWhole,
            settings.get(ClientSettings.DIRECT)),
        reply -> {
          if (reply instanceof Reply.Opened opened) {
            nodeClock.onReading(askedAt, opened.millis());
            onOpened(opened);
          } else if (reply instanceof Reply.Failed failed && !PendingCall.LOST.equals(reply)) {
            onRefused(failed);
          }
        });
  }

  /** Whether the connection has yet to be opened, in whichever partition. */
  private boolean isNewConnection() {
    return parameters == null && engines.first() == this;
  }

  private void onOpened(Reply.Opened opened) {
    int reached = opened.partitioning().partition();
    if (isNewConnection()) {
      partition = reached;
    } else if (reached != partition) {
      lose(new IOException("it has no partition " + partition));
      return;
    }
    reader.allowMessagesOf(opened.maxMessageSize());
    connectionState.restore(() -> restore(opened));
  }

  /**
   * Handles a refused {@code Open}. That fails a new connection. An established one only drops the
   * link and reconnects, since a full node may have room at the next attempt.
   */
  private void onRefused(Reply.Failed why) {
    if (isNewConnection()) {
      fail(Failure.of(why));
    } else {
      lose(new IOException(why.reason()));
    }
  }

  private void restore(Reply.Opened opened) {
    boolean first = parameters == null;
    parameters = opened;
    up = true;
    connectionState.repeat();
    direct.handOvers.onLink();
    sendStreams.all().forEach(SendStream::onLink);
    inboxes.table.all().forEach(Inbox::onLink);
    if (!first) {
      counts.add(ConnectionCounters.Count.RECONNECTS, 1);
      call(new Request.Sync(), reply -> restorations += reply instanceof Reply.Done ? 1 : 0);
      engines.relocations.suspectAll();
    } else if (engines.first() != this) {
      restorations++;
    }
    onPartitions(opened.partitioning().count());
  }

  private void onPartitions(int count) {
    engines.onPartitions(count);
    engines.relocations.run();
  }

  /** This engine and the others of its connection. Needs no lock. */
  public Engines engines() {
    return engines;
  }

  /** The first engine's is known once it has been up, and then stays the same. */
  public int partition() {
    return partition;
  }

  /** Whether it has ever been up, which sessions and consumers need. */
  public boolean hasOpened() {
    return parameters != null;
  }

  /**
   * Whether the I/O thread must act: the engine has failed, or wants a link that nobody is
   * dialling.
   */
  public boolean needsDial() {
    return failure != null || (link == null && !dialing && dormancy == null);
  }

  /** Sets whether a thread in the background is dialling for it. */
  public void setDialing(boolean value) {
    dialing = value;
  }

  public boolean isDormant() {
    return dormancy != null;
  }

  /** Drops the link, and wants no other until {@link #demand}. */
  public void makeDormant(Failure why) {
    lose(new IOException(why.reason()));
    dormancy = why;
    // The threads that wait for this engine must be woken.
    unfinished = true;
  }

  /** Says that a link is needed, and has a dormant engine dialled again. */
  public void demand() {
    isAwaited = true;
    if (dormancy != null) {
      dormancy = null;
      onWake.run();
    }
  }

  /** Throws if the connection has failed, or the engine is dormant. */
  public void checkReachable() throws ClientException {
    checkAlive();
    if (dormancy != null) {
      throw dormancy.toException();
    }
  }

  /** Whether the connection would lose something, or wait for ever, if no link came again. */
  boolean hasState() {
    return connectionState.hasState()
        || deadLetters.unfinished() > 0
        || direct.handOvers.countUnconfirmed() > 0
        || inboxes.table.all().stream().anyMatch(inbox -> inbox.failure == null)
        || !sendStreams.all().stream().allMatch(SendStream::isSettled);
  }

  /** Whether it is being dialled for, and something or somebody needs that link. */
  boolean isMissed() {
    return !up && dormancy == null && (isAwaited || hasState());
  }

  /** The node's identity, limits and policies, from its reply to opening the latest link. */
  public Reply.Opened parameters() {
    return Objects.requireNonNull(parameters);
  }

  boolean nodeHas(String capability) {
    return nodeCapabilities.has(capability);
  }

  /** Throws unless the latest node has {@link Capabilities#IDIOMS}. Needs no lock. */
  public void requireIdioms(String what) throws ClientException {
    if (!nodeCapabilities.has(Capabilities.IDIOMS)) {
      throw new ClientException(
          ErrorCode.UNSUPPORTED,
          "The node is of an earlier release, which does not know " + what + ". Upgrade the node");
    }
  }

  /** Throws if the node would take the syntax in a name for plain text. */
  void checkName(Address address) throws ClientException {
    if (!nodeCapabilities.has(Capabilities.IDIOMS) && DestinationName.needsIdioms(address)) {
      requireIdioms("the syntax in the name of the " + address);
    }
  }

  public @Nullable ClientLink link() {
    return link;
  }

  public boolean isUp() {
    return up;
  }

  /** How many times the connection's state has been fully restored on a new link. */
  public long restorations() {
    return restorations;
  }

  /** A counter that rises whenever the node sends frames, or reads from a link that was full. */
  public long signsOfLife() {
    return batchesHeard;
  }

  public @Nullable Throwable lastLoss() {
    return lastLoss;
  }

  /** Needs no lock. */
  public Settings settings() {
    return settings;
  }

  /** Needs no lock. */
  public ConnectionCounters counts() {
    return counts;
  }

  public Inboxes inboxes() {
    return inboxes;
  }

  public LagReports lags() {
    return lags;
  }

  public ProducerRoutes routes() {
    return routes;
  }

  public NodeLease lease() {
    return lease;
  }

  public DirectSends direct() {
    return direct;
  }

  public ConnectionState connectionState() {
    return connectionState;
  }

  public void setOffloader(Offloader value) {
    offloader = value;
  }

  public void onBranchEnded(Consumer<Reply.BranchEnded> listener) {
    onBranchEnded = listener;
  }

  /** Sets who is told of the addresses at which clients reach the group's replicas. */
  public void onReplicas(Consumer<List<String>> listener) {
    onReplicas = listener;
  }

  /**
   * Sets the listener that is told, if the clocks differ widely, by how many milliseconds the
   * node's is ahead.
   */
  public void onClockSkew(LongConsumer listener) {
    nodeClock.onSkew(listener);
  }

  void onDroppedInClosing() {
    droppedInClosing++;
  }

  /** See {@link Engines#takeUnconfirmed}. */
  long takeUnconfirmed() {
    long count = droppedInClosing + deadLetters.unfinished() + direct.handOvers.countUnconfirmed();
    droppedInClosing = 0;
    for (SendStream sendStream : sendStreams.all()) {
      count += sendStream.countUnwatched();
    }
    return count;
  }

  /**
   * Makes a call on the current link only; without one it fails with {@link ErrorCode#LINK_LOST}.
   */
  public PendingCall call(Request request) {
    PendingCall call = new PendingCall();
    call(request, call::answer);
    return call;
  }

  /** {@code onAnswer} runs as the answer is read, before any frame that follows it. */
  void call(Request request, Consumer<Reply> onAnswer) {
    if (up) {
      direct.publish();
      inboxes.writeAcks();
      callAtOnce(request, onAnswer);
    } else {
      onAnswer.accept(PendingCall.LOST);
    }
  }

  void callAtOnce(Request request, Consumer<Reply> onAnswer) {
    CallFrame.write(
        writer, calls.add(onAnswer, request instanceof Request.Drain, heartbeat.now()), request);
  }

  /** Makes a request that needs no answer, and that means nothing on any other link. */
  void tell(Request request) {
    if (up) {
      direct.publish();
      inboxes.writeAcks();
      CallFrame.write(writer, 0, request);
    }
  }

  static int freeId(IdTable<?> table, int limit, String kind) throws ClientException {
    if (table.freeId() >= limit) {
      throw new ClientException(
          ErrorCode.LIMIT, "A connection can have at most " + limit + " " + kind);
    }
    return table.freeId();
  }

  /** Handles one batch of frames, and tells whether there was anything to do. */
  public boolean poll() {
    boolean worked = (woken && notifyGrantedInboxes()) || unfinished;
    unfinished = false;
    try {
      direct.poll();
      worked |= inboxes.pollPaths();
      if (link == null || reader.poll(link) == 0) {
        return worked;
      }
      batchesHeard++;
      heartbeat.onHeard();
      for (FrameKind kind = reader.next();
          kind != null;
          kind = link == null ? null : reader.next()) {
        handle(kind, reader.body());
      }
    } catch (IOException | MalformedException e) {
      lose(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(new Failure(null, "The connection has failed: " + Printable.reason(e), e));
    }
    return true;
  }

  /**
   * Sets the callback that gets the engine polled soon. It runs on any thread, and must take no
   * lock.
   */
  public void onWake(Runnable listener) {
    onWake = listener;
  }

  /**
   * Requests a poll, because memory has been granted to an inbox or, if that is null, to a session.
   * Any thread may call, with no lock.
   */
  void wake(@Nullable Inbox inbox) {
    if (inbox != null) {
      granted.add(inbox);
    }
    woken = true;
    onWake.run();
  }

  private boolean notifyGrantedInboxes() {
    woken = false;
    for (Inbox inbox = granted.poll(); inbox != null; inbox = granted.poll()) {
      inbox.notifyWatcher();
    }
    return true;
  }

  /** Records that some work was cut short, so that threads poll again instead of sleeping. */
  void markUnfinished() {
    unfinished = true;
  }

  public boolean isUnfinished() {
    return unfinished;
  }

  private void handle(FrameKind kind, Decoder frame) {
    switch (kind) {
      case DELIVER -> DeliverFrame.read(frame, inboxes);
      case LARGE_MESSAGE -> DeliverFrame.readLarge(frame, LARGEST_DELIVERY, inboxes);
      case FRAGMENT -> inboxes.onFragment(frame);
      case LOG -> LogFrame.read(frame, inboxes);
      case NOTICE -> NoticeFrame.read(frame, inboxes);
      case CREDIT -> CreditFrame.read(frame, routes);
      case CONFIRM -> ConfirmFrame.read(frame, onConfirm);
      case ANSWER -> AnswerFrame.read(frame, this::onAnswer);
      default -> throw new MalformedException("a " + kind + " frame, which only a client sends");
    }
  }

  private void onAnswer(int call, Reply reply) {
    if (Reply.hasCode(reply, ErrorCode.UNAVAILABLE)) {
      // The caller will ask again until some other partition is back, and the reply does not say
      // which.
      engines.all().forEach(each -> each.isAwaited = true);
    }
    if (!calls.answer(call, reply)) {
      onNotification(reply);
    }
  }

  private void onNotification(Reply reply) {
    if (reply instanceof Reply.RouteClosed closed) {
      routes.onClosed(closed.route());
    } else if (reply instanceof Reply.SendRejected rejected) {
      sendStreams.get(rejected.session()).reject(rejected.sequence(), Failure.of(rejected.why()));
    } else if (reply instanceof Reply.Stalled stalled) {
      sendStreams.get(stalled.session()).onStalled(stalled);
    } else if (reply instanceof Reply.RouteConfirms confirms) {
      routes.onConfirms(confirms);
    } else if (reply instanceof Reply.RouteInTransit inTransit) {
      routes.onInTransit(inTransit.route());
    } else if (reply instanceof Reply.RouteUnkept unkept) {
      routes.get(unkept.route()).unkept = unkept.isUnkept();
    } else if (reply instanceof Reply.ListenForPaths terms) {
      direct.onListen(terms, Objects.requireNonNull(link));
    } else if (reply instanceof Reply.PathsForProducer offer) {
      direct.onOffer(offer, Objects.requireNonNull(link));
    } else if (reply instanceof Reply.ProducerPathsEnded ended) {
      direct.drop(routes.get(ended.route()));
    } else if (reply instanceof Reply.PathNotification paths) {
      inboxes.table.get(paths.consumer()).paths.onNotification(paths, Objects.requireNonNull(link));
    } else if (reply instanceof Reply.Redelivery rule) {
      inboxes.table.get(rule.consumer()).onPolicy(rule.policy());
    } else if (reply instanceof Reply.ConsumerFailed failed) {
      inboxes.table.get(failed.consumer()).onFailed(Failure.of(failed.why()));
    } else if (reply instanceof Reply.FeedNotification notification
        && inboxes.table.get(notification.consumer()) instanceof FeedInbox subscriber) {
      subscriber.onNotification(notification);
    } else if (reply instanceof Reply.BranchEnded ended) {
      onBranchEnded.accept(ended);
    } else if (reply instanceof Reply.Replicas replicas) {
      onReplicas.accept(replicas.addresses());
    } else if (reply instanceof Reply.PartitionsAdded added) {
      onPartitions(added.count());
    } else if (reply instanceof Reply.Queued) {
      heartbeat.onUploaded();
    } else if (reply instanceof Reply.Disconnected disconnected) {
      lose(new IOException(Printable.quote(disconnected.reason())));
    } else {
      throw new MalformedException("an answer to no call");
    }
  }

  /** Bytes that the link has yet to take, and those sent on direct paths since the last flush. */
  public int pending() {
    return writer.pending() + direct.pending();
  }

  /** Whether the last flush left something to send. */
  public boolean isBlocked() {
    return blocked;
  }

  /** Sends the frames that are waiting, if any, and with them the acknowledgements. */
  public boolean flush() {
    boolean wasPublished = direct.flush();
    ClientLink current = link;
    if (writer.isEmpty() || current == null) {
      return wasPublished;
    }
    inboxes.writeAcks();
    try {
      boolean moved = writer.flush(current) > 0;
      if (moved && blocked) {
        batchesHeard++;
        heartbeat.onUploaded();
      }
      blocked = !writer.isEmpty();
      return moved;
    } catch (IOException e) {
      // Read what the node sent before the link broke, which may include the reason.
      int batches = 0;
      while (link != null && batches < 1000 && poll()) {
        batches++;
      }
      lose(e);
      return true;
    }
  }

  /** Sends everything, including acknowledgements that have no other frame to piggyback on. */
  public void flushAll() {
    inboxes.flushReceipts();
    inboxes.writeAcks();
    flush();
  }

  /** Asks the link to ring its bell at its next event; poll once more before sleeping. */
  public void arm() {
    try {
      if (link != null) {
        isArmed = true;
        isArmedForRoom = blocked;
        link.arm(blocked);
        inboxes.armPaths(true);
        direct.setArmed(true);
      }
    } catch (IOException e) {
      lose(e);
    }
  }

  /** Whether the link is new, or has become full, since the last {@link #arm}. */
  public boolean needsArming() {
    return link != null && (!isArmed || (blocked && !isArmedForRoom));
  }

  public void disarm() {
    if (link != null) {
      link.disarm();
      inboxes.armPaths(false);
      direct.setArmed(false);
    }
  }

  public void tick() {
    if (link != null) {
      heartbeat.noteProcess(link.signsOfProcess());
    }
    String trouble = link == null ? null : heartbeat.tick(calls, blocked);
    if (trouble != null) {
      lose(new IOException(trouble));
    }
    // Ping even before the engine is up, since a replica's reply to Open waits for a majority's
    // disks.
    if (heartbeat.isPingDue() && !blocked && link != null) {
      ping();
    }
    inboxes.table.all().forEach(Inbox::tick);
    sendStreams.all().forEach(SendStream::tick);
    direct.tick();
    routes.tick();
    deadLetters.tick();
    memory.returned.tick(nanoClock.getAsLong());
    memory.receiving.tick(nanoClock.getAsLong());
    memory.sending.tick(nanoClock.getAsLong());
    lags.tick();
    if (engines.first() == this) {
      engines.relocations.run();
    }
    syncIfUseful();
    reader.trim();
    writer.trim();
  }

  private void ping() {
    long askedAt = wallClock.millis();
    heartbeat.onPingSent();
    callAtOnce(
        new Request.Ping(),
        reply -> {
          heartbeat.onPingEnded();
          if (reply instanceof Reply.Time time) {
            nodeClock.onReading(askedAt, time.millis());
          }
        });
  }

  /**
   * Sends a {@code Sync} if needed, to learn which acknowledgements are durable and to detect a
   * disk that confirms nothing.
   */
  private void syncIfUseful() {
    List<Runnable> forget =
        inboxes.table.all().stream().map(Inbox::checkpoint).filter(Objects::nonNull).toList();
    if (!syncing
        && (!forget.isEmpty() || sendStreams.all().stream().anyMatch(SendStream::isAwaiting))) {
      syncing = true;
      call(
          new Request.Sync(),
          reply -> {
            syncing = false;
            if (reply instanceof Reply.Done) {
              forget.forEach(Runnable::run);
            }
          });
    }
  }

  /** Drops the current link, if there is one. */
  public void lose(Throwable cause) {
    ClientLink lost = link;
    if (lost == null) {
      return;
    }
    link = null;
    lastLoss =
        cause instanceof MalformedException
            ? new IOException("it sent " + cause.getMessage(), cause)
            : cause;
    if (up) {
      isAwaited = !sendStreams.all().stream().allMatch(SendStream::isReady);
    }
    up = false;
    blocked = false;
    inboxes.onLinkLost();
    lost.close();
    sendStreams.all().forEach(SendStream::onLinkLost);
    direct.dropAll();
    calls.loseAll();
    routes.onLinkLost();
    writer.discard();
  }

  /** Ends the connection for good, in all partitions, unless it has ended already. */
  public void fail(Failure why) {
    engines.fail(why);
  }

  void end(Failure why) {
    if (failure == null) {
      failure = why;
      counts.end();
      lose(new IOException(why.reason()));
      inboxes.table.all().forEach(Inbox::stop);
      sendStreams.all().forEach(SendStream::onFailed);
      direct.handOvers.onFailed();
    }
  }

  public @Nullable Failure failure() {
    return failure;
  }

  public void checkAlive() throws ClientException {
    if (failure != null) {
      ClientException exception = failure.toException();
      engines.onThrown(exception);
      throw exception;
    }
  }
}
