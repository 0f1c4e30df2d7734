package io.weft.jms.engine;

import io.weft.core.codec.MalformedException;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.frame.IdTable;
import io.weft.core.message.Address;
import jakarta.jms.JMSException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A connection's routes, which its producers share, so that a new producer costs no round trip. */
public final class Routes {
  /** Past this many, routes that have not been used lately are closed. */
  private static final int KEPT = 16_384;

  /** So are those that stay unused for this long, which returns their allowances to the node. */
  private static final int IDLE_TICKS = 20;

  private final IdTable<Route> table = new IdTable<>("route");
  private final Map<Address, Route> byAddress = new HashMap<>();
  private final Set<Outbox> waiting = new LinkedHashSet<>();
  private final Engine engine;
  private int ticks;

  Routes(Engine engine) {
    this.engine = engine;
  }

  /** The route to an address, which may still be binding. */
  public Route to(Address address) throws JMSException {
    Route known = byAddress.get(address);
    if (known != null) {
      return known;
    }
    if (byAddress.size() >= KEPT) {
      closeUnused();
    }
    Route route = new Route(Engine.freeId(table, IdTable.LIMIT, "destinations in use"), address);
    table.put(route.id, route);
    byAddress.put(address, route);
    engine.call(
        new Request.Bind(route.id, address),
        reply -> {
          route.binding.answer(Call.LOST.equals(reply) ? Reply.DONE : reply);
          if (reply instanceof Reply.Failed) {
            route.closed = true;
            byAddress.remove(address);
            table.remove(route.id);
            onChange();
          }
        });
    return route;
  }

  /** Has an outbox repeat its sends at the next allowance or closing. */
  void notifyOfChange(Outbox outbox) {
    waiting.add(outbox);
  }

  private void onChange() {
    if (!waiting.isEmpty()) {
      List<Outbox> all = List.copyOf(waiting);
      waiting.clear();
      all.forEach(Outbox::repeat);
    }
  }

  void onLinkLost() {
    for (Route route : table.all()) {
      route.closed = true;
      table.remove(route.id);
    }
    byAddress.clear();
  }

  void tick() {
    if (++ticks % IDLE_TICKS == 0) {
      closeUnused();
      onChange();
    }
  }

  private void closeUnused() {
    for (Route route : List.copyOf(byAddress.values())) {
      if (!route.used && route.holds == 0 && route.binding.isDone()) {
        close(route);
      }
      route.used = false;
    }
  }

  private void close(Route route) {
    if (!route.closed) {
      route.closed = true;
      byAddress.remove(route.address);
      engine.call(new Request.Unbind(route.id), reply -> table.remove(route.id));
    }
  }

  void onAllowance(int id, int bytes) {
    table.get(id).allowance += bytes;
    onChange();
  }

  void onClosed(int id) {
    Route route = table.get(id);
    if (!route.binding.isDone()) {
      throw new MalformedException("the end of a route that it had not opened");
    }
    close(route);
    onChange();
  }
}
