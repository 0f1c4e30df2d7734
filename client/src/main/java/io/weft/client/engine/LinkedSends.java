package io.weft.client.engine;

import io.weft.client.peer.HeadNotices;
import io.weft.client.peer.LinkedEnd;
import io.weft.client.peer.PathSender;
import io.weft.core.codec.MalformedException;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Link;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingShare;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A producer's part in a grant of linked paths, from listening for the consumers to the hand-over.
 * The node cannot see its rings, so it reports their progress, and gives the node what is
 * unacknowledged when it leaves. Its caller holds the connection's lock.
 */
final class LinkedSends {
  private static final long LEASE_NANOS =
      TimeUnit.MILLISECONDS.toNanos(PathOffer.Linked.LEASE_MILLIS);

  final long grant;
  private final Engine engine;
  private final Reply.ListenForPaths terms;
  private final long incarnation;

  /** For the rings, and for the frames in which their records are handed over. */
  private final Reservation memory;

  private final List<PathSender> senders = new ArrayList<>();

  /** The sessions that have sent on the paths. */
  private final Set<SendStream> streams = new HashSet<>();

  private @Nullable Listening listening;
  private boolean isClosed;
  private long leaseStart;
  private boolean isReporting;

  private record Listening(
      PeerListener listener, List<PathRing> rings, @Nullable RingShare share) {}

  LinkedSends(Engine engine, Reply.ListenForPaths terms) {
    this.engine = engine;
    this.terms = terms;
    grant = terms.grant();
    incarnation = engine.parameters().incarnation();
    memory = new Reservation(engine.memory.sending, () -> {});
  }

  /** Starts to listen, and answers the node when it does. */
  void listen(ClientLink link, Consumer<String> onFailure) {
    PathEnds.checkLinked(terms.capacity(), 0, terms.consumers());
    int rings = terms.toAll() ? 1 : terms.consumers();
    if (engine.memory.sending.isShort() || !memory.tryHold(2L * rings * terms.capacity())) {
      onFailure.accept("a producer is short of memory");
      return;
    }
    engine.offloader.offload(
        () -> {
          List<PathRing> made =
              Stream.generate(() -> PathRing.allocate(terms.capacity())).limit(rings).toList();
          PeerListener listener = link.listenForPeers(terms.terms(), terms.consumers());
          return new Listening(
              listener, made, terms.toAll() ? listener.share(made.get(0).records()) : null);
        },
        this::onListening,
        failure -> {
          if (!isClosed) {
            onFailure.accept("a producer could not listen: " + Printable.reason(failure));
          }
        });
  }

  private void onListening(Listening made) {
    listening = made;
    if (isClosed) {
      stopListening();
    } else {
      byte[] ring = made.share() == null ? new byte[0] : made.share().descriptor();
      engine.tell(new Request.ProducerListens(grant, made.listener().offers(), ring));
    }
  }

  /** Takes the consumers' links, and returns an end for each ring. */
  List<PathEnd> join(Reply.PathsForProducer offer) throws IOException {
    if (listening == null || !senders.isEmpty() || offer.paths().size() != terms.consumers()) {
      throw new MalformedException("an offer of direct paths for which the client does not listen");
    }
    PathOffer first = offer.paths().get(0);
    int longest = first.rules().longest();
    PathEnds.checkLinked(terms.capacity(), longest, terms.consumers());
    List<Link> links = listening.listener().complete();
    RingShare share = listening.share();
    if (share != null) {
      HeadNotices notices =
          new HeadNotices(
              Objects.requireNonNull(share.announcer()),
              terms.recordsInNotices(),
              engine.nanoClock,
              this::setAlarm);
      senders.add(
          new PathSender(
              listening.rings().get(0),
              longest,
              links,
              RecordSeal.checksum(first.firstId()),
              notices));
    } else if (terms.toAll()) {
      senders.add(new PathSender(listening.rings().get(0), longest, links, null, null));
    } else {
      for (int i = 0; i < links.size(); i++) {
        byte[] key = offer.paths().get(i).linked().key();
        RecordSeal seal = key.length == 0 ? null : RecordSeal.signature(key);
        senders.add(
            new PathSender(listening.rings().get(i), longest, List.of(links.get(i)), seal, null));
      }
    }
    leaseStart = engine.nanoClock.getAsLong();
    // The thread that watches the connection may be asleep already, and credit is yet to come.
    setArmed(true);
    engine.markUnfinished();
    return List.copyOf(senders);
  }

  private void setAlarm(long nanos) {
    engine.inboxes.setAlarm(nanos);
    engine.wake(null);
  }

  void setArmed(boolean isArmed) {
    for (int i = 0; i < senders.size(); i++) {
      senders.get(i).setArmed(isArmed);
    }
  }

  /**
   * Notes that a session sends on the paths, and tells whether it may publish now, which is within
   * {@link PathOffer.Linked#LEASE_MILLIS} of a report that the node has answered.
   */
  boolean tryUse(SendStream stream) {
    streams.add(stream);
    return engine.nanoClock.getAsLong() - leaseStart < LEASE_NANOS;
  }

  /**
   * Forgets a session that is closing, and tells whether the rings may hold messages of its own.
   */
  boolean forget(SendStream stream) {
    return streams.remove(stream) && countUnacknowledged() > 0;
  }

  long countUnacknowledged() {
    return senders.stream()
        .map(LinkedEnd::span)
        .mapToLong(span -> Mark.recordsBetween(span.acknowledged(), span.head()))
        .sum();
  }

  /** Returns why the paths should end, or null. */
  @Nullable String tick() {
    senders.forEach(PathSender::tick);
    if (!senders.isEmpty() && !isReporting) {
      isReporting = true;
      long askedAt = engine.nanoClock.getAsLong();
      engine.call(
          new Request.PathProgress(
              grant, senders.stream().map(each -> each.span().head()).toList()),
          reply -> {
            isReporting = false;
            leaseStart = reply instanceof Reply.Done ? askedAt : leaseStart;
          });
    }
    return engine.memory.sending.isContended() ? "a producer is short of memory" : null;
  }

  /**
   * Stops listening. Tells whether it had joined, in which case a {@link #handOver} must follow.
   */
  boolean close() {
    isClosed = true;
    stopListening();
    if (senders.isEmpty()) {
      release();
    }
    return !senders.isEmpty();
  }

  private void stopListening() {
    Listening stopped = listening;
    listening = null;
    if (stopped != null) {
      stopped.listener().close();
      RingShare share = stopped.share();
      if (share != null) {
        engine.offloader.offload(
            () -> {
              share.close();
              return share;
            },
            closed -> {},
            failure -> {});
      }
    }
  }

  /**
   * Whether the engine's node is the run that granted the paths. A later one wants none of their
   * messages.
   */
  boolean isNodeSame() {
    return engine.parameters().incarnation() == incarnation;
  }

  /** Writes the hand-over on the current link. It may be repeated until {@link #release}. */
  void handOver(String reason, Runnable onTaken) {
    for (int i = 0; i < senders.size(); i++) {
      int ring = i;
      senders
          .get(ring)
          .copySpan(
              (offset, part) -> engine.tell(new Request.ProducerRest(grant, ring, offset, part)));
    }
    engine.call(
        new Request.HandOver(grant, senders.stream().map(LinkedEnd::span).toList(), reason),
        reply -> {
          if (!PendingCall.LOST.equals(reply)) {
            onTaken.run();
          }
        });
  }

  void release() {
    memory.hold(0);
  }
}
