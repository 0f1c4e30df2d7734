package io.weft.node.connection;

import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.CreditFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.node.destination.Admission;
import io.weft.node.destination.Destination;
import io.weft.node.destination.SendTarget;
import io.weft.node.direct.PathProducer;
import io.weft.node.turn.Scheduler;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one connection's route to one destination, with its producer credit: the bytes
 * that the connection may still send there.
 */
final class InboundRoute {
  final SendTarget destination;

  /** Null if the destination is a composite. */
  final @Nullable PathProducer direct;

  /** A shorter wait for credit is ordinary flow control. */
  private static final long STUCK_MILLIS = 3000;

  final int id;
  private final byte[] header;
  private final ConnectionWriter output;
  private final ProducerCredits producerCredits;
  private final Scheduler scheduler;
  private final Admission admission;
  private final Runnable onDeletion = this::onDeletion;
  private int window = ProducerCredits.SMALLEST;

  /** The credit that the latest top-up left the route with: its window, or less near a quota. */
  private int granted;

  private boolean confirms;
  private boolean toldUnkept;

  /**
   * What is left of the credit that the client had before it was told to wait for confirmations.
   */
  private long creditBeforeTold;

  private long credit;
  private long heldSince;
  private boolean starved;
  private boolean journalled;
  private boolean bound = true;
  private boolean closed;

  /** The number of large messages that are arriving on this route. */
  private int holds;

  /**
   * Opens a route. {@code header} is the encoded destination that must follow each message's
   * envelope, or is empty if the user may send anywhere.
   */
  InboundRoute(
      int id,
      SendTarget destination,
      Admission admission,
      byte[] header,
      @Nullable PathProducer direct,
      ConnectionWriter output,
      ProducerCredits producerCredits,
      Scheduler scheduler) {
    this.header = header;
    this.direct = direct;
    this.id = id;
    this.destination = destination;
    this.admission = admission;
    this.output = output;
    this.producerCredits = producerCredits;
    this.scheduler = scheduler;
    destination.retain();
    destination.watch(onDeletion);
    reviewUnkept();
    topUp();
  }

  private void onDeletion() {
    output.tell(new Reply.RouteClosed(id));
  }

  /** Keeps a user from making a message look as if it had been sent where they may not send. */
  void checkDestination(byte[] bytes, int offset, int length) {
    int start = offset + Envelope.SIZE;
    int end = Math.min(start + header.length, offset + length);
    if (header.length > 0 && !Arrays.equals(bytes, start, end, header, 0, header.length)) {
      throw new MalformedException("a message that names another destination than its route");
    }
  }

  /** Charges a message to the producer credit. Any positive credit admits one whole message. */
  void spend(int length) {
    if (credit <= 0) {
      throw new MalformedException(
          "a send to " + destination.address() + " without producer credit");
    }
    credit -= FrameKind.cost(length);
  }

  /** Renews the producer credit once half of it has gone, or as soon after as there is room. */
  void renew(boolean lastWasJournalled) {
    journalled |= lastWasJournalled;
    if (credit <= granted / 2 && !starved) {
      window = producerCredits.widen(window);
      topUp();
    }
  }

  /** Keeps the route open for a large message that is arriving, and whose credit has been spent. */
  void hold() {
    // Renew credit ahead of arrival only for the first large message. Otherwise many of them
    // together could pass the destination's limit.
    if (holds++ == 0) {
      renew(false);
    }
  }

  /** Whether a large message is arriving. */
  boolean isHeld() {
    return holds > 0;
  }

  void letGo(boolean wasJournalled) {
    holds--;
    if (bound) {
      renew(wasJournalled);
    } else if (holds == 0) {
      close();
    }
  }

  /** Ends the route for the client, whose id for it is free from now on. */
  void unbind() {
    bound = false;
    if (direct != null) {
      direct.close();
    }
    producerCredits.close(this, window);
    destination.unwatch(onDeletion);
    if (holds == 0) {
      close();
    }
  }

  boolean isGone() {
    return closed;
  }

  private void topUp() {
    heldSince = scheduler.now();
    if (!tryTopUp()) {
      ProcessMetric.PRODUCER_STALLS.add(hasRoom() ? 0 : 1);
      // Keep the loop running: every turn retries the routes that wait for credit.
      scheduler.stayAwake();
      starved = true;
      producerCredits.starve(this);
    }
  }

  private boolean hasRoom() {
    return destination.firstFull() == null && (!journalled || producerCredits.isDiskKeepingUp());
  }

  /**
   * Logs a warning if this route, which waits for credit, has long waited on a full destination.
   */
  void warnIfStuck() {
    Destination full = scheduler.now() - heldSince >= STUCK_MILLIS ? destination.firstFull() : null;
    if (full != null) {
      full.warnOfFull("Senders wait", full::whyFull);
    }
  }

  /**
   * Whether a send that nobody waits for may pass a quota, since it left before its client could
   * know of that. Its credit must have been spent.
   */
  boolean leftBeforeClientKnew(int length) {
    boolean wasUntold = !confirms;
    reviewQuotas();
    if (wasUntold && confirms) {
      return true;
    }
    boolean isBefore = creditBeforeTold > 0;
    creditBeforeTold -= FrameKind.cost(length);
    return isBefore;
  }

  /** Tells the client, if that has changed, whether a quota may refuse its sends. */
  void reviewQuotas() {
    if (bound && confirms != admission.mayRefuse(destination)) {
      confirms = !confirms;
      creditBeforeTold = confirms ? credit : 0;
      output.tellIfUnderstood(new Reply.RouteConfirms(id, confirms));
    }
  }

  /** Returns whether no store keeps the route's messages, and tells the client of a change. */
  boolean reviewUnkept() {
    boolean isUnkept = admission.isUnkept(destination);
    if (bound && isUnkept != toldUnkept) {
      toldUnkept = isUnkept;
      output.tellIfUnderstood(new Reply.RouteUnkept(id, isUnkept));
    }
    return isUnkept;
  }

  /**
   * Whether to hold credit back for a moment, so that a quick consumer can catch up. This applies
   * only to a route with the largest window, since no other can run far ahead.
   */
  private boolean givesWay() {
    return window == ProducerCredits.LARGEST
        && scheduler.isRecent(heldSince)
        && destination.isCatchingUp();
  }

  boolean tryTopUp() {
    if (!hasRoom() || givesWay()) {
      return false;
    }
    reviewQuotas();
    granted = (int) Math.min(window, admission.creditLimit(destination));
    if (granted > credit) {
      CreditFrame.write(output.write(), id, (int) (granted - credit));
      credit = granted;
    }
    starved = false;
    journalled = false;
    return true;
  }

  void close() {
    if (bound) {
      unbind();
    }
    if (!closed) {
      closed = true;
      destination.release();
    }
  }
}
