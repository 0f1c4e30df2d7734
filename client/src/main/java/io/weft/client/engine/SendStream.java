package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.Encodable;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Link;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers and sends one session's messages and commits. After a lost link or a full disk it asks
 * the node for the session's producer sequence, and sends the rest again, so that nothing is lost
 * and nothing arrives twice.
 */
public final class SendStream {
  /** A session may keep this much unconfirmed, however short memory is. */
  private static final int ALWAYS_KEPT = 64 * 1024;

  private static final long NOT_LOST = Long.MAX_VALUE;

  /** How far apart two replicas' clocks may be before a forgotten session could pass for new. */
  private static final long CLOCK_MARGIN_MILLIS = Request.OpenSession.LEASE_SECONDS * 100L;

  /** Whether sends may leave. */
  private enum Flow {
    RUNNING,
    /** The link is lost, or the node has stalled the session. */
    PAUSED,
    /** The node has been asked for the session's producer sequence. */
    RESUMING
  }

  private enum Lifecycle {
    OPEN,
    /** It waits for the node to take all that was sent. */
    CLOSING,
    CLOSE_SENT
  }

  /** What the node has of the open transaction's sends. */
  private enum Staged {
    NOTHING,
    ALL,
    /** Some were lost with a link, so the transaction must roll back. */
    PART
  }

  private final Map<Long, Failure> rejections = new HashMap<>();

  /** The sends that asked for confirmation and have it, because they are on a direct path. */
  private final Set<Long> published = new HashSet<>();

  private final UnconfirmedSends unconfirmed;
  private final ResendQueue toRepeat;
  private final Engine engine;
  private final int id;
  private final long name;
  private final PendingCall closed = new PendingCall();

  /**
   * {@code kept} reserves memory for the unconfirmed sends, and {@code encoding} for a large
   * message that is about to be encoded.
   */
  private final Reservation kept;

  private final Reservation encoding;

  /** The length of a transacted large message that is being sent, of which no copy is kept. */
  private long leaving;

  /** The unconfirmed sends have taken more memory since {@link #limitUnconfirmed} last checked. */
  private boolean hasGrown;

  /** The node that has had this session's sends. */
  private Reply.Opened node;

  /** A time, by the node's clock, before the node lost this session. */
  private long lostAfter = NOT_LOST;

  private long sequence;
  private long confirmed;
  private long awaited;
  private long transactions;

  private Flow flow;
  private Lifecycle lifecycle = Lifecycle.OPEN;
  private Staged staged = Staged.NOTHING;

  /** A large message is being sent, and nothing else of this session may overtake it. */
  private boolean uploading;

  private boolean hasWarned;
  private boolean isDismissed;

  /** The outcome of the commit that is under way. */
  private @Nullable PendingCall commit;

  private boolean isCommitInDoubt;
  private @Nullable String stall;

  /** The send that a quota has refused, until the session resumes; otherwise 0. */
  private long refused;

  private long stalledTicks;

  /** The reason for the latest stall, until the node confirms something. */
  private @Nullable String lastStall;

  /** {@code name} is a random number, and the first part of its messages' ids. */
  public SendStream(Engine engine, long name) throws ClientException {
    this.engine = engine;
    this.name = name;
    unconfirmed = new UnconfirmedSends(engine.memory);
    toRepeat = new ResendQueue(engine, this);
    kept = new Reservation(engine.memory.sending, () -> {});
    encoding = new Reservation(engine.memory.sending, () -> engine.wake(null));
    node = engine.parameters();
    id = Engine.freeId(engine.sendStreams, node.limits().sessions(), "sessions (maxSessions)");
    engine.sendStreams.put(id, this);
    flow = engine.isUp() ? Flow.RUNNING : Flow.PAUSED;
    engine.tell(new Request.OpenSession(id, name));
  }

  public int id() {
    return id;
  }

  public Engine engine() {
    return engine;
  }

  public long name() {
    return name;
  }

  /** The sequence number that the next message must carry. */
  public long nextSequence() {
    return sequence + 1;
  }

  /** Whether the session may send or commit now. */
  public boolean isReady() {
    return hasNothingToRepeat() && !uploading;
  }

  /**
   * Whether no send waits to be repeated. After a lost link that is unknown, and this is false,
   * until the node has said what it has received.
   */
  boolean hasNothingToRepeat() {
    return flow == Flow.RUNNING && toRepeat.isEmpty();
  }

  /** Whether it is stalled, or has sends that wait to be repeated. */
  boolean isRepeating() {
    return flow == Flow.PAUSED || !toRepeat.isEmpty();
  }

  public boolean isUploading() {
    return uploading;
  }

  /** Whether a message of this length is to go by {@link #sendLarge}. */
  public boolean isLarge(long length) {
    return length >= engine.largeSize;
  }

  /**
   * Encodes a message and hands it to the frame writer, for a route that is open.
   *
   * @param flags those of a {@link FrameKind#SEND}
   */
  public void send(ProducerRoute route, int flags, Encodable message) throws ClientException {
    Link link = engine.link();
    // A message that must be kept is then encoded where it is kept, and copied only by the link.
    boolean isInPlace = flags != SendFrame.TRANSACTED && link != null && link.offersCheaply();
    long before = unconfirmed.bytes();
    Encoder out =
        isInPlace
            ? SendFrame.begin(unconfirmed.begin(), id, route.id, flags)
            : SendFrame.begin(engine.writer, id, route.id, flags);
    int start = out.size();
    int length;
    try {
      message.encode(out);
      length = out.size() - start;
      checkLength(length, Envelope.bodyOffset(out.array(), start));
      if (isInPlace) {
        unconfirmed.keepAndLend(engine.writer);
      } else {
        if (flags != SendFrame.TRANSACTED) {
          unconfirmed.add(flags, out.array(), start, length);
        }
        engine.writer.end();
      }
    } catch (ClientException | RuntimeException | OutOfMemoryError e) {
      unconfirmed.drop();
      throw e;
    }
    if (unconfirmed.bytes() != before) {
      hasGrown = true;
      recount();
    }
    onSent(route, flags, Envelope.sequence(out.array(), start), length);
  }

  /**
   * Reserves the memory for encoding a large message, until {@link #endEncoding}. Returns false,
   * having joined the queue for memory, if there is none yet.
   */
  public boolean reserveEncoding(long length) {
    return encoding.await(engine.memory.footprint(length), true);
  }

  public void endEncoding() {
    encoding.hold(0);
  }

  /**
   * While memory is short, pauses the session and asks the node to confirm its sends now, which the
   * node would otherwise do later. Call after a send.
   */
  public void limitUnconfirmed() {
    if (hasGrown && isReady()) {
      hasGrown = false;
      if (unconfirmed.bytes() > ALWAYS_KEPT && engine.memory.sending.isShort()) {
        ask();
      }
    }
  }

  private void recount() {
    kept.hold(engine.failure() == null ? unconfirmed.bytes() + toRepeat.bytes() + leaving : 0);
  }

  void onFailed() {
    recount();
  }

  /**
   * Like {@link #send}, but the stream is not ready again until the link has taken the message.
   *
   * @param head the message up to its body
   * @param body is kept, and must never change
   */
  public void sendLarge(ProducerRoute route, int flags, byte[] head, ByteBuffer body)
      throws ClientException {
    checkLength((long) head.length + body.remaining(), head.length);
    int length = head.length + body.remaining();
    if (flags != SendFrame.TRANSACTED) {
      unconfirmed.addLarge(flags, head, body);
    }
    SendFrame.beginLarge(engine.writer, id, route.id, flags, length);
    engine.writer.endLargeMessage(ByteBuffer.wrap(head), body, () -> onUploaded(route));
    uploading = true;
    route.uploading = true;
    leaving = flags == SendFrame.TRANSACTED ? engine.memory.footprint(length) : 0;
    hasGrown = true;
    recount();
    onSent(route, flags, Envelope.sequence(head, 0), length);
  }

  private void onUploaded(ProducerRoute route) {
    uploading = false;
    route.uploading = false;
    // Any thread's flush may get here, and the sender must be woken.
    engine.markUnfinished();
    leaving = 0;
    recount();
    if (!toRepeat.isEmpty()) {
      repeat();
    }
    // Ask for a confirmation if the message's memory may hold up other sessions, since no later
    // frame may come soon for one to piggyback on.
    boolean holdsUpOthers = !engine.memory.sending.isNearlyEmpty() && awaited < sequence;
    boolean wantsAnswer =
        mustAskToClose() || (holdsUpOthers && isReady() && !unconfirmed.isEmpty());
    // After a stall the next tick asks. Asking now would repeat the message without a pause.
    if (wantsAnswer && lastStall == null) {
      ask();
    }
    closeIfDone();
  }

  void checkLength(long length, int headLength) throws ClientException {
    Reply.Opened parameters = engine.parameters();
    checkSize("A message", length, parameters.maxMessageSize(), "maxMessageSize");
    checkSize(
        "A set of headers and properties",
        headLength,
        parameters.limits().propertiesSize(),
        "maxPropertiesSize");
  }

  private static void checkSize(String what, long size, int limit, String setting)
      throws ClientException {
    if (size > limit) {
      throw new ClientException(
          ErrorCode.LIMIT,
          "%s of %d bytes is past the node's %s of %s"
              .formatted(what, size, setting, Printable.size(limit)));
    }
  }

  private void onSent(ProducerRoute route, int flags, long sent, int length) {
    sequence = Math.max(sequence, sent);
    awaited = (flags & SendFrame.CONFIRMED) != 0 ? sequence : awaited;
    if ((flags & SendFrame.TRANSACTED) != 0 && staged == Staged.NOTHING) {
      staged = Staged.ALL;
    }
    route.credit -= FrameKind.cost(length);
    route.used = true;
    engine.counts.add(ConnectionCounters.Count.SENT, 1);
  }

  /** A send has taken the next number, and the node will not see it. */
  void onSentDirect(long sent) {
    sequence = sent;
  }

  void onPublished(long sent) {
    published.add(sent);
  }

  /** Sends a message through the node that was meant for a direct path. */
  void divert(UnconfirmedSends.Send send) {
    sequence = Math.max(sequence, send.sequence());
    toRepeat.add(send);
    repeat();
  }

  /** Whether the fate of a send that asked for confirmation is known. */
  public boolean isDecided(long sent) {
    return confirmed >= sent
        || (!rejections.isEmpty() && rejections.containsKey(sent))
        || (!published.isEmpty() && published.contains(sent));
  }

  /** Why the node did not take a decided send, or null if it did. Ask once. */
  public @Nullable Failure takeRejection(long sent) {
    if (!published.isEmpty()) {
      published.remove(sent);
    }
    return rejections.isEmpty() ? null : rejections.remove(sent);
  }

  /** Whether nothing that it has sent or committed may have to be repeated or asked about. */
  boolean isSettled() {
    return unconfirmed.isEmpty() && toRepeat.isEmpty() && commit == null;
  }

  /** Whether the node has the sends up to this one, so that no send elsewhere can overtake them. */
  public boolean hasDelivered(long sent) {
    return staged == Staged.NOTHING && (confirmed >= sent || isSettled());
  }

  boolean isAwaiting() {
    return awaited > confirmed && !unconfirmed.isEmpty();
  }

  void onConfirm(long upTo) {
    if (upTo > confirmed) {
      confirmed = upTo;
      stalledTicks = 0;
      lastStall = null;
    }
    unconfirmed.dropUpTo(upTo);
    recount();
    closeIfDone();
  }

  void reject(long sent, Failure why) {
    rejections.put(sent, why);
  }

  /** Whether some of the transaction's sends were lost with a link, so that it must roll back. */
  public boolean isDoomed() {
    return staged == Staged.PART;
  }

  /** Whether the open transaction has sent anything. */
  public boolean hasUncommitted() {
    return staged != Staged.NOTHING;
  }

  /** How many transactions have ended. */
  public long transactions() {
    return transactions;
  }

  public void endTransaction() {
    transactions++;
    staged = Staged.NOTHING;
  }

  private void doom() {
    if (staged == Staged.ALL) {
      staged = Staged.PART;
    }
  }

  /**
   * Commits; call only while {@link #isReady}. The outcome is accurate even if the link is lost
   * meanwhile. If the disk is full, the transaction stays open.
   */
  public PendingCall commit(LongFunction<Request> numbered) {
    PendingCall outcome = new PendingCall();
    commit = outcome;
    engine.call(
        numbered.apply(++sequence),
        reply -> {
          if (PendingCall.LOST.equals(reply)) {
            isCommitInDoubt = true;
          } else {
            finishCommit(outcome, reply);
          }
        });
    return outcome;
  }

  private void finishCommit(PendingCall outcome, Reply reply) {
    commit = null;
    isCommitInDoubt = false;
    outcome.answer(reply);
    closeIfDone();
  }

  /**
   * Whether {@link #close} has been called. From then on, this stream's id may be reused by another
   * session.
   */
  public boolean isClosing() {
    return lifecycle != Lifecycle.OPEN;
  }

  /** Ends the session once the node has taken all its sends. */
  public PendingCall close() {
    engine.direct.onClosing(this);
    if (lifecycle == Lifecycle.OPEN) {
      lifecycle = Lifecycle.CLOSING;
      if (mustAskToClose()) {
        ask();
      }
      closeIfDone();
    }
    return closed;
  }

  /**
   * Whether nothing depends on when its partition hears that it has closed: it has no send to
   * confirm or roll back, and the next session need not wait for its id.
   */
  public boolean isIdle() {
    return isSettled()
        && staged == Staged.NOTHING
        && !uploading
        && engine.sendStreams.size() < node.limits().sessions();
  }

  /** Says that nobody need wait for a stream that was {@linkplain #isIdle idle} as it closed. */
  public void dismiss() {
    isDismissed = true;
  }

  /** Closing may have brought back sends from direct paths, which must be confirmed after all. */
  public boolean isDismissed() {
    return isDismissed && isSettled() && engine.direct.handOvers.countUnconfirmed() == 0;
  }

  private boolean mustAskToClose() {
    return isClosing() && isReady() && !unconfirmed.isEmpty();
  }

  void closeIfDone() {
    if (lifecycle == Lifecycle.CLOSING
        && flow != Flow.RESUMING
        && !uploading
        && unconfirmed.isEmpty()
        && toRepeat.isEmpty()
        && engine.direct.handOvers.countUnconfirmed() == 0
        && commit == null) {
      lifecycle = Lifecycle.CLOSE_SENT;
      engine.call(
          new Request.CloseSession(id),
          reply -> {
            engine.sendStreams.remove(id);
            closed.answer(Reply.DONE);
          });
    }
  }

  void onLinkLost() {
    lostAfter = Math.min(lostAfter, engine.nodeClock.lastReading());
    flow = Flow.PAUSED;
    stall = null;
    refused = 0;
    doom();
    uploading = false;
    leaving = 0;
    recount();
  }

  void onLink() {
    engine.tell(new Request.OpenSession(id, name));
    ask();
  }

  void onStalled(Reply.Stalled stalled) {
    flow = flow == Flow.RUNNING ? Flow.PAUSED : flow;
    stall = stalled.reason();
    lastStall = stall;
    refused = stalled.refused();
    if (refused != 0 && flow != Flow.RESUMING && !uploading) {
      ask();
    }
  }

  void tick() {
    unconfirmed.trim();
    stalledTicks += stall == null ? 0 : 1;
    boolean holdsUpOthers =
        engine.memory.sending.isContended()
            && isReady()
            && commit == null
            && !unconfirmed.isEmpty();
    if (flow != Flow.RESUMING
        && !uploading
        && (stall != null || mustAskToClose() || holdsUpOthers)) {
      ask();
    }
    if (toRepeat.tick(flow != Flow.RUNNING)) {
      repeat();
    }
  }

  private void ask() {
    flow = Flow.RESUMING;
    engine.call(
        new Request.Resume(id),
        reply -> {
          if (reply instanceof Reply.LastSequence taken) {
            resume(taken.sequence(), false);
          } else if (reply instanceof Reply.NoRecord none) {
            resume(0, none.forgottenUpTo() >= lostAfter - CLOCK_MARGIN_MILLIS);
          } else {
            flow = Flow.PAUSED;
          }
          if (!PendingCall.LOST.equals(reply)) {
            closeIfDone();
          }
        });
  }

  private void resume(long taken, boolean mayBeForgotten) {
    Reply.Opened now = engine.parameters();
    boolean sameRun = now.incarnation() == node.incarnation();
    boolean forgotten = mayBeForgotten && now.continues(node);
    if (commit != null && isCommitInDoubt) {
      finishCommit(commit, verdict(taken, !forgotten && now.continues(node)));
    }
    onConfirm(taken);
    List<UnconfirmedSends.Send> rest = unconfirmed.takeAll();
    rest.addAll(toRepeat.takeAll());
    if (!sameRun) {
      rest.replaceAll(send -> send.forAnotherRun(now.continues(node)));
    }
    boolean outOfTime =
        stall != null
            && stalledTicks >= Engine.ticks(engine.settings.get(ClientSettings.DISK_FULL_TIMEOUT));
    // The later sends to a destination that has refused one would only be refused in their turn.
    Address full =
        rest.stream()
            .filter(send -> send.sequence() == refused)
            .map(UnconfirmedSends.Send::destination)
            .findAny()
            .orElse(null);
    for (UnconfirmedSends.Send send : rest) {
      if (send.has(SendFrame.TRANSACTED)) {
        doom();
        drop(
            send,
            new Failure(
                ErrorCode.ROLLED_BACK, "The transaction was lost with the link to the node", null));
      } else if (forgotten || (!sameRun && !isRepeatableAfterRestart(send))) {
        drop(
            send,
            new Failure(
                null,
                forgotten
                    ? "The node has forgotten this session, so it is unknown whether it had the message"
                    : "The node has restarted, and may not have had the message",
                null));
      } else if ((outOfTime && send.isPersistent())
          || (full != null && send.has(SendFrame.CONFIRMED) && full.equals(send.destination()))) {
        drop(send, new Failure(ErrorCode.LIMIT, Objects.requireNonNull(stall), null));
      } else {
        toRepeat.add(send);
      }
    }
    if (outOfTime || full != null) {
      stalledTicks = 0;
      lastStall = null;
    }
    refused = 0;
    hasWarned = false;
    stall = null;
    node = now;
    lostAfter = NOT_LOST;
    flow = Flow.RUNNING;
    repeat();
  }

  /** A node of an earlier release would ignore {@code STORES_ONLY}, and might deliver twice. */
  private boolean isRepeatableAfterRestart(UnconfirmedSends.Send send) {
    return send.isPersistent()
        && (!send.has(SendFrame.STORES_ONLY) || engine.nodeHas(Capabilities.STORES_ONLY));
  }

  private Reply verdict(long taken, boolean remembers) {
    if (taken >= sequence) {
      return Reply.DONE;
    }
    return remembers
        ? new Reply.Failed(
            ErrorCode.ROLLED_BACK, "The transaction was lost with the link to the node")
        : new Reply.Failed(
            ErrorCode.LINK_LOST,
            "The link was lost during the commit, and the node that answers now has no record to say whether it happened");
  }

  void drop(UnconfirmedSends.Send send, Failure why) {
    if (send.has(SendFrame.CONFIRMED)) {
      reject(send.sequence(), why);
    } else if (isClosing() && why.code() != ErrorCode.INVALID_DESTINATION) {
      engine.onDroppedInClosing();
    } else if (!hasWarned) {
      hasWarned = true;
      Engine.LOG.log(Level.WARNING, "Non-persistent sends were not repeated. " + why.reason());
    }
  }

  /** How many unconfirmed sends have neither a caller that waits nor a completion listener. */
  long countUnwatched() {
    return Stream.concat(unconfirmed.list().stream(), toRepeat.list().stream())
        .filter(send -> !send.has(SendFrame.CONFIRMED))
        .count();
  }

  /** What this session's sends are waiting for, unless it is room in their destination. */
  public @Nullable String obstacle() {
    if (!engine.isUp()) {
      return "there was no link to the node";
    }
    if (encoding.isWaiting()) {
      return "other sends that the node had not confirmed took this JVM's memory for sends (an eighth of -Xmx)";
    }
    if (lastStall != null) {
      return "the node put it off: " + lastStall;
    }
    if (engine.direct.isChangingPaths()) {
      return "direct paths were being set up, or handed back to the node";
    }
    if (uploading) {
      return "the node had not taken a large message";
    }
    return flow != Flow.RUNNING || (toRepeat.isEmpty() && isAwaiting())
        ? "the node's disk or replicas had not confirmed what it was sent, or that was still crossing a slow link"
        : null;
  }

  /** Resends the queued messages that can go now. Called whenever a route may have opened. */
  void repeat() {
    if (flow == Flow.RUNNING) {
      toRepeat.send();
    }
    recount();
    if (!toRepeat.isEmpty() && flow == Flow.RUNNING) {
      engine.routes.notifyOfChange(this);
    } else {
      closeIfDone();
    }
  }
}
