package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Envelope;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends a connection's messages on direct paths. Its caller holds the connection's lock.
 *
 * <p>Sends that follow closely are packed into one <em>batch</em>, which is for one {@link
 * PathGroup} and one session, and is published when the connection flushes or sends anything else.
 * If the node has ended the path by then, the batch goes through the node instead. It is the
 * session's latest, so order is kept, and nobody has seen it, so nothing arrives twice.
 */
public final class DirectSends {
  /** Competing consumers take turns at least after so many messages. */
  private static final int MOST_IN_A_TURN = 16;

  private static final int LARGEST_BATCH = 16 * 1024;
  private static final int SMALL = 1024;

  final HandOvers handOvers;
  private final Engine engine;

  /** The routes that have paths, or are listening for them. */
  private final List<ProducerRoute> routes = new ArrayList<>();

  private final Encoder records = new Encoder(0);
  private @Nullable Batch batch;
  private int count;
  private int size;
  private int cost;
  private long stamp = Long.MIN_VALUE;

  /** The bytes that have been published since the last flush. */
  private int published;

  private record Batch(
      SendStream stream, ProducerRoute route, OutboundPaths paths, PathGroup group) {}

  DirectSends(Engine engine) {
    this.engine = engine;
    handOvers = new HandOvers(engine);
  }

  void onListen(Reply.ListenForPaths terms, ClientLink link) {
    ProducerRoute route = engine.routes.get(terms.route());
    if (!route.closed) {
      drop(route);
      route.linked = new LinkedSends(engine, terms);
      routes.add(route);
      route.linked.listen(link, reason -> leave(route, reason));
    }
  }

  void onOffer(Reply.PathsForProducer offer, ClientLink link) {
    ProducerRoute route = engine.routes.get(offer.route());
    boolean isLinked = offer.paths().stream().anyMatch(PathOffer::isLinked);
    LinkedSends linked = route.linked;
    if (route.closed || (isLinked && (linked == null || linked.grant != offer.grant()))) {
      return;
    } else if (!isLinked) {
      drop(route);
      linked = null;
    }
    String refusal = "a producer was repeating sends";
    try {
      if (engine.sendStreams.all().stream().noneMatch(SendStream::isRepeating)) {
        route.paths =
            new OutboundPaths(
                offer,
                linked == null
                    ? PathEnds.join(link, offer.paths(), PathEnd.Role.PRODUCER)
                    : linked.join(offer));
        if (linked == null) {
          routes.add(route);
        }
        reportJoined(route);
        return;
      }
    } catch (IOException e) {
      refusal = "a producer could not join: " + Printable.reason(e);
    }
    drop(route);
    engine.tell(new Request.ProducerLeft(route.id, offer.grant(), refusal));
  }

  /**
   * Tells the node that a route has joined its paths, once the node has all that was sent on it.
   * Until then the paths have no credit, so the route's senders wait and add nothing.
   */
  private void reportJoined(ProducerRoute route) {
    OutboundPaths paths = route.paths;
    if (paths != null
        && !paths.isReported
        && !route.uploading
        && engine.sendStreams.all().stream().allMatch(SendStream::hasNothingToRepeat)) {
      paths.isReported = true;
      engine.tell(new Request.ProducerJoined(route.id, paths.grant));
    }
  }

  /** Lets go of a route's paths, if it has any, which the node has ended or is about to. */
  void drop(ProducerRoute route) {
    drop(route, "");
  }

  /** Returns whether the node has been given the reason, as it is in a hand-over. */
  private boolean drop(ProducerRoute route, String reason) {
    // This may drop the route itself, which must then be handed over before the batch is diverted.
    if (route.paths != null) {
      publish();
    }
    OutboundPaths paths = route.paths;
    LinkedSends linked = route.linked;
    route.paths = null;
    route.linked = null;
    if (paths != null || linked != null) {
      routes.remove(route);
    }
    if (paths != null) {
      paths.close();
      records.clear(SMALL);
      // A sender may be waiting for room on them.
      engine.markUnfinished();
    }
    boolean handsOver = linked != null && linked.close();
    if (linked != null && handsOver) {
      handOvers.add(linked, reason);
    }
    return handsOver;
  }

  /**
   * Has a route's sends go through the node from now on. An empty reason means that a consumer left
   * first, and tells the node why.
   */
  public void leave(ProducerRoute route, String reason) {
    OutboundPaths paths = route.paths;
    LinkedSends linked = route.linked;
    long grant = paths != null ? paths.grant : linked == null ? 0 : linked.grant;
    if ((paths != null || linked != null) && !drop(route, reason) && !route.closed) {
      engine.tell(new Request.ProducerLeft(route.id, grant, reason));
    }
  }

  /** Like {@link #leave}, but a route that only listens so far goes on doing so. */
  public void leaveIfJoined(ProducerRoute route, String reason) {
    if (route.paths != null) {
      leave(route, reason);
    }
  }

  /** Call it also before a connection's last call, after which the node takes no hand-over. */
  public void dropAll() {
    List.copyOf(routes).forEach(this::drop);
  }

  /** Makes sure that what a closing session has sent does not depend on this process. */
  void onClosing(SendStream stream) {
    publish();
    for (ProducerRoute route : List.copyOf(routes)) {
      if (route.linked != null && route.linked.forget(stream)) {
        leave(route, "a producer's session has closed");
      }
    }
  }

  void poll() {
    // Leaving one route publishes the batch, which may drop another route too.
    for (int i = routes.size() - 1; i >= 0 && i < routes.size(); i--) {
      ProducerRoute route = routes.get(i);
      if (route.paths != null && route.paths.isAnyConsumerGone()) {
        leave(route, "");
      } else {
        reportJoined(route);
      }
    }
  }

  /** Whether a route is on its way onto direct paths, or back to the node. */
  boolean isChangingPaths() {
    return handOvers.countUnconfirmed() > 0
        || routes.stream().anyMatch(route -> route.paths == null || !route.paths.isReported);
  }

  void setArmed(boolean isArmed) {
    for (int i = 0; i < routes.size(); i++) {
      LinkedSends linked = routes.get(i).linked;
      if (linked != null) {
        linked.setArmed(isArmed);
      }
    }
  }

  void tick() {
    for (ProducerRoute route : List.copyOf(routes)) {
      String reason = route.linked == null ? null : route.linked.tick();
      if (reason != null) {
        leave(route, reason);
      }
    }
  }

  /**
   * Whether a send may take the route's paths, as far as is known before it is encoded.
   *
   * @param isConfirmed whether anyone waits for its outcome, which a linked path cannot give, since
   *     its messages die with this process
   */
  public boolean admits(
      ProducerRoute route,
      ProducerChannel.SendOptions options,
      long bodySize,
      boolean isConfirmed) {
    OutboundPaths paths = route.paths;
    return paths != null
        && !(isConfirmed && route.linked != null)
        && options.delay() == 0
        && (!options.persistent() || paths.rules.persistent())
        && bodySize < paths.rules.longest();
  }

  /**
   * Makes the batch one that takes a session's next message on a route, and tells whether any path
   * has room for it. Either may end the route's paths, or give the session something to repeat.
   */
  public boolean prepare(SendStream stream, ProducerRoute route) {
    Batch current = batch;
    // With the route's credit to cover it, a batch never waits if it must go through the node.
    if (current != null
        && current.stream() == stream
        && current.route() == route
        && size < LARGEST_BATCH
        && cost < route.credit
        && (count < MOST_IN_A_TURN || !current.paths().hasSeveral())
        && current.group().hasRoomAfter(count, size)) {
      return true;
    }
    publish();
    OutboundPaths paths = route.paths;
    PathGroup group = paths == null || !stream.isReady() ? null : paths.find();
    if (paths != null && group != null) {
      batch = new Batch(stream, route, paths, group);
      stamp = Math.max(stamp + 1, engine.nanoClock.getAsLong());
    }
    return group != null;
  }

  /** Whether a sender need not wait for room on the route's paths. If it must, it will be woken. */
  public boolean hasRoomOrEnded(ProducerRoute route) {
    OutboundPaths paths = route.paths;
    if (paths == null || paths.find() != null) {
      return true;
    }
    paths.requestRoom();
    return paths.find() != null;
  }

  /** How long a sender may still wait for room on the route's paths. */
  public long patienceMillis(ProducerRoute route) {
    return route.paths == null ? 0 : Math.max(0, route.paths.patienceNanos() / 1_000_000);
  }

  /** The clock by which to measure {@link #onWaited}. */
  public long nanos() {
    return engine.nanoClock.getAsLong();
  }

  public void onWaited(ProducerRoute route, long nanos) {
    if (route.paths != null) {
      route.paths.onWaited(nanos);
    }
  }

  /**
   * Sends a message after {@link #prepare}, through the node if the path cannot take it after all.
   *
   * @param flags those of a {@link FrameKind#SEND}. One that is to be confirmed is published now
   */
  public void send(int flags, OutgoingMessage message, boolean isLarge) throws ClientException {
    Batch current = Objects.requireNonNull(batch);
    records.truncate(size);
    int start = records.reserve(PathRing.HEADER) + PathRing.HEADER;
    ByteBuffer body = null;
    if (isLarge) {
      message.encodeHead(records);
      body = message.frozenBody();
    } else {
      message.encode(records);
    }
    byte[] bytes = records.array();
    int head = records.size() - start;
    int length = head + (body == null ? 0 : body.remaining());
    long sequence = Envelope.sequence(bytes, start);
    if (!current.paths().rules.admits(bytes, start, length)) {
      current.stream().checkLength(length, Envelope.bodyOffset(bytes, start));
      byte[] copy = Arrays.copyOfRange(bytes, start, start + head);
      leave(current.route(), "a producer sent a message that needs the node");
      current.stream().divert(new UnconfirmedSends.Send(flags, copy, body));
      return;
    }
    PathRing.putHeader(bytes, size, length, stamp);
    current.stream().onSentDirect(sequence);
    current.route().used = true;
    count++;
    size = records.size();
    cost += FrameKind.cost(length);
    if ((flags != 0 || body != null) && publish(flags, body) && flags != 0) {
      current.stream().onPublished(sequence);
    }
  }

  /** The bytes that have been sent since the last {@link #flush}. */
  int pending() {
    return published + size;
  }

  /** Tells whether anything was waiting. */
  boolean flush() {
    boolean had = count > 0;
    publish();
    published = 0;
    return had;
  }

  /** Call it before anything goes to the node that must not overtake the batch. */
  public void publish() {
    if (batch != null) {
      publish(0, null);
    }
  }

  /**
   * {@code flags} and {@code body} are the last message's. Returns false if it went to the node.
   */
  private boolean publish(int flags, @Nullable ByteBuffer body) {
    Batch ending = Objects.requireNonNull(batch);
    int messages = count;
    int bytes = size;
    batch = null;
    count = 0;
    size = 0;
    cost = 0;
    if (messages == 0) {
      return true;
    }
    LinkedSends linked = ending.route().linked;
    if ((linked == null || linked.tryUse(ending.stream()))
        && ending.group().publish(messages, ByteBuffer.wrap(records.array(), 0, bytes), body)) {
      ending.paths().onPublished(bytes + (body == null ? 0 : body.remaining()));
      published += flags == 0 ? bytes : 0;
      engine.counts.add(ConnectionCounters.Count.SENT, messages);
      return true;
    }
    List<UnconfirmedSends.Send> sends = unpack(bytes, flags, body);
    drop(ending.route(), "the node was slow to answer a producer");
    sends.forEach(ending.stream()::divert);
    return false;
  }

  private List<UnconfirmedSends.Send> unpack(int bytes, int flags, @Nullable ByteBuffer body) {
    List<UnconfirmedSends.Send> sends = new ArrayList<>();
    for (int at = 0; at < bytes; ) {
      int start = at + PathRing.HEADER;
      at = Math.min(bytes, start + Bytes.getInt(records.array(), at));
      byte[] message = Arrays.copyOfRange(records.array(), start, at);
      sends.add(
          at == bytes
              ? new UnconfirmedSends.Send(flags, message, body)
              : new UnconfirmedSends.Send(0, message, null));
    }
    return sends;
  }
}
