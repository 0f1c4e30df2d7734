package io.weft.core.control;

import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import java.util.List;

/** A client's call. The node takes calls in order. An empty selector selects everything. */
public sealed interface Request {
  RecordCodec<Request> CODEC =
      new RecordCodec<>(
          List.of(
              Open.class,
              ClaimClientId.class,
              Goodbye.class,
              CreateTemporary.class,
              DeleteTemporary.class,
              Unsubscribe.class,
              OpenSession.class,
              CloseSession.class,
              Bind.class,
              Unbind.class,
              Commit.class,
              Rollback.class,
              DeadLetter.class,
              Consume.class,
              Join.class,
              Subscribe.class,
              WantNotices.class,
              Drain.class,
              GiveBack.class,
              Settle.class,
              Detach.class,
              Release.class));

  /** A call about sending. */
  sealed interface Sending extends Request {}

  /** A call about one consumer. */
  sealed interface Receiving extends Request {
    int consumer();
  }

  /** The first call. {@code origin} is random, and names the connection. */
  record Open(long origin) implements Request {}

  record ClaimClientId(String clientId) implements Request {}

  /** The last call: the connection ends cleanly. */
  record Goodbye() implements Request {}

  record CreateTemporary(Address address) implements Request {}

  record DeleteTemporary(Address address) implements Request {}

  /** Deletes a durable subscription. */
  record Unsubscribe(String name) implements Request {}

  record OpenSession(int session) implements Sending {}

  /** Also rolls back the session's sends. */
  record CloseSession(int session) implements Sending {}

  /** Opens a route: a short name, and an allowance, for sending to an address. */
  record Bind(int route, Address address) implements Sending {}

  record Unbind(int route) implements Sending {}

  /** Publishes the session's sends and acknowledges deliveries, all or nothing. */
  record Commit(int session, List<Deliveries> consumed) implements Sending {}

  /** Drops the session's sends. Its deliveries are given back with {@link Settle}. */
  record Rollback(int session) implements Sending {}

  /** Hands in a message that a subscriber to a feed has failed on too often. */
  @SuppressWarnings("ArrayRecordComponent")
  record DeadLetter(Address from, byte[] message) implements Sending {}

  /** Opens a consumer of a queue. It gets nothing until it gives credit. */
  record Consume(int consumer, Address queue, String selector, Taking taking)
      implements Receiving {}

  /** Opens a consumer of a durable or shared subscription, which is made if need be. */
  record Join(int consumer, String name, Terms terms, Taking taking) implements Receiving {}

  /** Opens a reader of a topic's log. */
  record Subscribe(int consumer, Address topic) implements Receiving {}

  /** Says that a reader hears no notices but those on the link. */
  record WantNotices(int consumer) implements Receiving {}

  /** Is answered after all that waits for the consumer has been sent, or announced. */
  record Drain(int consumer) implements Receiving {}

  /**
   * Returns the deliveries after {@code handed}, which the application never saw, cancels the
   * consumer's credit, and starts its next epoch.
   */
  record GiveBack(int consumer, long handed) implements Receiving {}

  record Settle(int consumer, long first, long last, Outcome outcome) implements Receiving {}

  /** A last {@link GiveBack}. What was handed over can still be settled. */
  record Detach(int consumer, long handed) implements Receiving {}

  /** Frees a detached consumer's id. What it has not settled is delivered again. */
  record Release(int consumer) implements Receiving {}
}
