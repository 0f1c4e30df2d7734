package io.weft.node.broker;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Deliveries;
import io.weft.core.control.Outcome;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.frame.IdTable;
import io.weft.core.message.Envelope;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Sender;
import io.weft.node.queue.Stored;
import io.weft.node.turn.Outlet;

/** One connection's sessions and routes: all that it sends. */
final class Producers {
  private final IdTable<Transaction> sessions = new IdTable<>("session");
  private final IdTable<Route> routes = new IdTable<>("route");
  private final Broker broker;
  private final Outlet outlet;
  private final Consumers consumers;

  Producers(Broker broker, Outlet outlet, Consumers consumers) {
    this.broker = broker;
    this.outlet = outlet;
    this.consumers = consumers;
  }

  /** Takes in a {@code SEND} frame. */
  void send(Decoder frame, Sender sender) {
    int sessionId = frame.getInt();
    Transaction session = sessions.get(sessionId);
    Route route = routes.get(frame.getInt());
    int flags = frame.getByte();
    route.spend(frame.remaining());
    Stored message = store(frame.array(), frame.position(), frame.remaining());
    long sequence = Envelope.sequence(message.bytes(), 0);
    boolean confirmed = (flags & FrameKind.CONFIRMED) != 0;
    Destination destination = route.destination;
    if (destination.isDeleted()) {
      if (confirmed) {
        outlet
            .write()
            .answer(
                0,
                new Reply.SendRejected(
                    sessionId, sequence, Destinations.deleted(destination.address()).toReply()));
      }
    } else if ((flags & FrameKind.TRANSACTED) != 0) {
      session.stage(destination, message);
    } else {
      broker.destinations.publish(destination, message, sender);
    }
    broker.heap.release(message);
    route.renew();
    if (confirmed) {
      outlet.write().confirm(sessionId, sequence);
    }
  }

  private Stored store(byte[] bytes, int offset, int length) {
    if (length > broker.terms.maxMessageSize()) {
      throw new MalformedException(
          "a message of " + length + " bytes, which is past maxMessageSize");
    }
    Envelope.check(bytes, offset, length);
    return broker.heap.store(bytes, offset, length);
  }

  void handle(Request.Sending request, Sender sender) throws Refusal {
    if (request instanceof Request.OpenSession open) {
      sessions.put(open.session(), new Transaction(broker));
    } else if (request instanceof Request.CloseSession close) {
      sessions.remove(close.session()).rollback();
    } else if (request instanceof Request.Bind bind) {
      routes.checkFree(bind.route());
      routes.put(
          bind.route(),
          new Route(
              bind.route(), broker.destinations.find(bind.address()), outlet, broker.allowances));
    } else if (request instanceof Request.Unbind unbind) {
      routes.remove(unbind.route()).close();
    } else if (request instanceof Request.Commit commit) {
      commit.consumed().forEach(run -> consumers.queueConsumer(run.consumer()));
      sessions.get(commit.session()).commit(sender);
      for (Deliveries run : commit.consumed()) {
        consumers
            .queueConsumer(run.consumer())
            .settle(run.first(), run.last(), Outcome.ACKNOWLEDGED);
      }
    } else if (request instanceof Request.Rollback rollback) {
      sessions.get(rollback.session()).rollback();
    } else if (request instanceof Request.DeadLetter letter) {
      Stored message = store(letter.message(), 0, letter.message().length);
      broker.destinations.context().discards().undeliverable(letter.from(), message);
      broker.heap.release(message);
    }
  }

  void close() {
    sessions.all().forEach(Transaction::rollback);
    routes.all().forEach(Route::close);
  }
}
