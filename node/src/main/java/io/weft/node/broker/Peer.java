package io.weft.node.broker;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.FrameKind;
import io.weft.core.frame.FrameReader;
import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import io.weft.core.transport.NodeLink;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Sender;
import io.weft.node.turn.Outlet;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's side of one connection. Whatever goes wrong with it ends it alone. For the node's
 * thread.
 */
public final class Peer {
  private static final Logger LOG = System.getLogger("io.weft.node");

  /** Answers that a client may leave unread, beyond one message. */
  private static final int UNREAD_LIMIT = 16 << 20;

  private final FrameReader reader = new FrameReader();
  private final Map<Address, Destination> temporaries = new LinkedHashMap<>();
  private final Broker broker;
  private final NodeLink link;
  private final Runnable onBlocked;
  private final Outlet outlet;
  private final Consumers consumers;
  private final Producers producers;
  private @Nullable Sender client;

  /** The connection's state is gone, though its link may stay until the client has closed it. */
  private boolean ended;

  private boolean closed;

  Peer(Broker broker, NodeLink link, Runnable onBlocked) {
    this.broker = broker;
    this.link = link;
    this.onBlocked = onBlocked;
    outlet = new Outlet(broker.agenda, this::flush);
    consumers = new Consumers(broker.destinations, link, outlet);
    producers = new Producers(broker, outlet, consumers);
    reader.allowMessagesOf(broker.terms.maxMessageSize());
  }

  public boolean isClosed() {
    return closed;
  }

  /** Handles one batch of frames, and tells whether any bytes moved. */
  public boolean poll() {
    if (closed) {
      return false;
    }
    try {
      int moved = reader.poll(link);
      if (moved > 0) {
        for (FrameKind kind = reader.next(); kind != null && !closed; kind = reader.next()) {
          handle(kind, reader.body());
        }
      }
      return (outlet.pending() > 0 ? outlet.flush(link) : 0) + moved > 0;
    } catch (IOException e) {
      lose(e);
    } catch (MalformedException e) {
      LOG.log(Level.WARNING, "Closed a connection that sent " + e.getMessage());
      disconnect("The client sent " + e.getMessage());
    }
    return true;
  }

  /** Asks the link to ring its bell; poll once more before sleeping. */
  public void arm() {
    try {
      link.arm(outlet.pending() > 0);
    } catch (IOException e) {
      lose(e);
    }
  }

  private void handle(FrameKind kind, Decoder frame) {
    if (ended) {
      return;
    }
    switch (kind) {
      case SEND -> producers.send(frame, client());
      case ACK ->
          consumers.queueConsumer(frame.getInt()).acknowledge(frame.getLong(), frame.getInt());
      case FETCH ->
          consumers.reader(frame.getInt()).fetch(frame.getLong(), frame.getLong(), frame.getLong());
      case CALL -> call(frame.getInt(), Request.CODEC.read(frame));
      default -> throw new MalformedException("a " + kind + " frame, which only a node sends");
    }
  }

  private Sender client() {
    if (client == null) {
      throw new MalformedException("a frame before it opened the connection");
    }
    return client;
  }

  private void call(int call, Request request) {
    Consumer<Reply> answer =
        reply -> {
          if (call != 0) {
            outlet.write().answer(call, reply);
          }
        };
    try {
      if (request instanceof Request.Open open && client == null) {
        client = new Sender(open.origin(), "");
        answer.accept(broker.terms);
      } else if (request instanceof Request.Receiving receiving) {
        consumers.handle(receiving, client(), answer);
      } else {
        handleAtOnce(request, client());
        answer.accept(Reply.DONE);
      }
    } catch (Refusal refusal) {
      answer.accept(refusal.toReply());
    }
  }

  private void handleAtOnce(Request request, Sender sender) throws Refusal {
    Destinations destinations = broker.destinations;
    if (request instanceof Request.Sending sending) {
      producers.handle(sending, sender);
    } else if (request instanceof Request.ClaimClientId claim) {
      claim(sender, claim.clientId());
    } else if (request instanceof Request.CreateTemporary create) {
      temporaries.put(
          create.address(), destinations.createTemporary(create.address(), sender.origin()));
    } else if (request instanceof Request.DeleteTemporary delete) {
      deleteTemporary(delete.address());
    } else if (request instanceof Request.Unsubscribe unsubscribe) {
      destinations.subscriptions().unsubscribe(sender, unsubscribe.name());
    } else if (request instanceof Request.Goodbye) {
      end(true);
    } else {
      throw new MalformedException("a second opening");
    }
  }

  private void claim(Sender sender, String clientId) throws Refusal {
    if (!sender.clientId().isEmpty() || clientId.isEmpty()) {
      throw new MalformedException("a second or empty client id");
    }
    if (!broker.clientIds.add(clientId)) {
      throw new Refusal(
          Problem.INVALID_CLIENT_ID,
          "Another connection has the client id " + Printable.quote(clientId));
    }
    client = new Sender(sender.origin(), clientId);
  }

  private void deleteTemporary(Address address) throws Refusal {
    Destination temporary = temporaries.get(address);
    if (temporary != null) {
      broker.destinations.deleteTemporary(temporary);
      temporaries.remove(address);
    } else if (broker.destinations.exists(address)) {
      throw new Refusal(
          Problem.INVALID_DESTINATION, "The " + address + " belongs to another connection");
    }
  }

  private void flush() {
    if (closed) {
      return;
    }
    try {
      outlet.flush(link);
      if (outlet.pending() > (long) UNREAD_LIMIT + broker.terms.maxMessageSize()) {
        lose(new IOException("it does not read its answers"));
      } else if (outlet.pending() > 0) {
        onBlocked.run();
      }
    } catch (IOException e) {
      // Frames that the client sent before it went are still to be read; that read ends it.
      onBlocked.run();
    }
  }

  void tick() {
    reader.trim();
    outlet.trim();
  }

  /** Tells the client why, if its link has room, and closes it. */
  void disconnect(String reason) {
    outlet.write().answer(0, new Reply.Disconnected(reason));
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

  private void close() {
    if (!closed) {
      closed = true;
      link.close();
      end(false);
      broker.peers.remove(this);
    }
  }

  private void end(boolean clean) {
    if (!ended) {
      ended = true;
      producers.close();
      consumers.close(clean);
      temporaries.values().forEach(broker.destinations::discard);
      if (client != null) {
        broker.clientIds.remove(client.clientId());
      }
    }
  }
}
