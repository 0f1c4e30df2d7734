package io.weft.node.broker;

import io.weft.core.control.Redelivery;
import io.weft.core.control.Reply;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.node.destination.Destinations;
import io.weft.node.queue.Heap;
import io.weft.node.turn.Agenda;
import io.weft.node.turn.Host;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * All of a node's logic and state. It owns no thread, clock or socket: whoever drives it calls from
 * one thread at a time, begins and ends each turn on its {@link Agenda}, and polls its peers
 * between.
 */
public final class Broker {
  final Agenda agenda;
  final Heap heap;
  final Destinations destinations;
  final Allowances allowances;
  final Reply.Opened terms;
  final long transactionLimit;
  final Set<String> clientIds = new HashSet<>();
  final Set<Peer> peers = new LinkedHashSet<>();

  /** {@code incarnation} is a random number that names this run of the node. */
  public Broker(Settings settings, Host host, long incarnation) {
    agenda = new Agenda(host);
    heap = new Heap(orShareOfHeap(settings.get(NodeSettings.MEMORY_LIMIT), 3));
    transactionLimit = orShareOfHeap(settings.get(NodeSettings.TRANSACTION_LIMIT), 6);
    destinations = new Destinations(agenda, heap, settings);
    allowances = new Allowances(heap.limit() / 8);
    terms =
        new Reply.Opened(
            incarnation,
            settings.get(NodeSettings.MAX_MESSAGE_SIZE).intValue(),
            Redelivery.of(settings));
  }

  private static long orShareOfHeap(long given, int share) {
    return given > 0 ? given : Runtime.getRuntime().maxMemory() / share;
  }

  public Agenda agenda() {
    return agenda;
  }

  public long incarnation() {
    return terms.incarnation();
  }

  /**
   * Takes over a link. {@code onBlocked} runs when its peer has output that must wait for credit.
   */
  public Peer accept(NodeLink link, Runnable onBlocked) {
    Peer peer = new Peer(this, link, onBlocked);
    peers.add(peer);
    return peer;
  }

  /** Does the work that the turn has put off, and tells whether there was any. */
  public boolean endTurn() {
    int chores = agenda.endTurn();
    while (allowances.feedStarved()) {
      chores += agenda.endTurn();
    }
    return chores > 0;
  }

  /** Housekeeping, to be called about once a second. */
  public void tick() {
    destinations.sweep();
    List.copyOf(peers).forEach(Peer::tick);
  }

  /** Ends every connection and frees the rings. Waiting messages stay. */
  public void disconnectAll(String reason) {
    List.copyOf(peers).forEach(peer -> peer.disconnect(reason));
    destinations.closeLogs();
  }

  /** Whether forgetting the node would lose nothing. */
  public boolean isBlank() {
    return destinations.isBlank();
  }
}
