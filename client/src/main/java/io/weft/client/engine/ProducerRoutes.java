package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.protocol.CreditFrame;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A connection's routes, which its producers share, so that a new producer costs no round trip. */
public final class ProducerRoutes implements CreditFrame.Handler {
  /** Past this many, routes that have not been used lately are closed. */
  private static final int KEPT = 16_384;

  /**
   * Routes that stay unused for this many ticks are closed, which returns their producer credit to
   * the node.
   */
  private static final int IDLE_TICKS = 20;

  private final IdTable<ProducerRoute> table = new IdTable<>("route");
  private final Map<Address, ProducerRoute> byAddress = new HashMap<>();
  private final Set<SendStream> waiting = new LinkedHashSet<>();

  /**
   * The addresses whose messages may wait in this partition's transit queues. It outlasts links.
   */
  private final Set<Address> inTransit = new LinkedHashSet<>();

  /** The routes that the node could not open for want of another partition, until the next tick. */
  private final List<ProducerRoute> putOff = new ArrayList<>(0);

  private final Engine engine;
  private int ticks;

  ProducerRoutes(Engine engine) {
    this.engine = engine;
  }

  /**
   * Whether sends to an address must stay with this partition: it has a route there, if only one
   * that is still binding, or it may have earlier sends in transit.
   */
  public boolean carries(Address address) {
    return byAddress.containsKey(address) || inTransit.contains(address);
  }

  /** The route to an address, which may still be binding. */
  public ProducerRoute to(Address address) throws ClientException {
    ProducerRoute known = byAddress.get(address);
    if (known != null) {
      return known;
    }
    engine.checkName(address);
    if (byAddress.size() >= KEPT) {
      closeUnused();
    }
    ProducerRoute route =
        new ProducerRoute(Engine.freeId(table, IdTable.LIMIT, "destinations in use"), address);
    table.put(route.id, route);
    byAddress.put(address, route);
    engine.call(new Request.Bind(route.id, address), reply -> onBound(route, reply));
    return route;
  }

  private void onBound(ProducerRoute route, Reply reply) {
    if (reply instanceof Reply.Failed failed && failed.code() == ErrorCode.UNAVAILABLE) {
      Engine.warnOnce("Sends to the " + route.address + " wait. " + failed.reason());
      putOff.add(route);
      return;
    }
    route.binding.answer(PendingCall.LOST.equals(reply) ? Reply.DONE : reply);
    if (reply instanceof Reply.Failed) {
      route.closed = true;
      byAddress.remove(route.address);
      table.remove(route.id);
      onChange();
    }
  }

  /** Ends the routes that were put off as a lost link would, so that their senders bind again. */
  private void dropPutOff() {
    List<ProducerRoute> due = List.copyOf(putOff);
    putOff.clear();
    due.forEach(route -> onBound(route, PendingCall.LOST));
  }

  /** Has a send stream retry its resends when any route next gets producer credit or closes. */
  void notifyOfChange(SendStream sendStream) {
    waiting.add(sendStream);
  }

  private void onChange() {
    if (!waiting.isEmpty()) {
      List<SendStream> all = List.copyOf(waiting);
      waiting.clear();
      all.forEach(SendStream::repeat);
    }
  }

  void onLinkLost() {
    dropPutOff();
    for (ProducerRoute route : table.all()) {
      route.closed = true;
      table.remove(route.id);
    }
    byAddress.clear();
  }

  void tick() {
    if (!putOff.isEmpty()) {
      dropPutOff();
      engine.markUnfinished();
    }
    if (++ticks % IDLE_TICKS == 0) {
      closeUnused();
      onChange();
      List.copyOf(inTransit).forEach(this::checkShipped);
    }
  }

  void onInTransit(int id) {
    inTransit.add(table.get(id).address);
  }

  /** The node answers in order, so a route that is bound meanwhile marks the address again. */
  private void checkShipped(Address address) {
    if (!byAddress.containsKey(address)) {
      engine.call(
          new Request.CheckShipped(address),
          reply -> {
            if (!PendingCall.LOST.equals(reply)
                && !Reply.hasCode(reply, ErrorCode.UNAVAILABLE)
                && !Reply.hasCode(reply, ErrorCode.UNSUPPORTED)) {
              inTransit.remove(address);
            }
          });
    }
  }

  private void closeUnused() {
    for (ProducerRoute route : List.copyOf(byAddress.values())) {
      if (!route.used && route.holds == 0 && route.binding.isDone()) {
        close(route);
      }
      route.used = false;
    }
  }

  ProducerRoute get(int id) {
    return table.get(id);
  }

  private void close(ProducerRoute route) {
    engine.direct.drop(route);
    if (!route.closed) {
      route.closed = true;
      byAddress.remove(route.address);
      engine.call(new Request.Unbind(route.id), reply -> table.remove(route.id));
    }
  }

  @Override
  public void onCredit(int id, int bytes) {
    table.get(id).credit += bytes;
    onChange();
  }

  void onConfirms(Reply.RouteConfirms notification) {
    table.get(notification.route()).confirms = notification.isNeeded();
  }

  void onClosed(int id) {
    ProducerRoute route = table.get(id);
    if (!route.binding.isDone()) {
      throw new MalformedException("the end of a route that it had not opened");
    }
    close(route);
    onChange();
  }
}
