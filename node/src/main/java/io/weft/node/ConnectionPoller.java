package io.weft.node;

import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Sleeper;
import io.weft.node.access.Caller;
import io.weft.node.broker.Broker;
import io.weft.node.connection.ClientConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Polls the client connections that are busy. The others are armed to ring a bell, so that idle
 * connections cost nothing. For the node's thread.
 */
final class ConnectionPoller {
  /**
   * While one connection keeps the node awake, a few others stay polled through pauses this long,
   * such as a consumer's between acknowledgements. Ringing the bell would cost each end a system
   * call.
   */
  private static final long PATIENCE_WHILE_AWAKE_NANOS = 2_000_000;

  private static final int FEW = 4;

  private final List<Polled> busy = new ArrayList<>();
  private final Broker broker;
  private final Sleeper sleeper;
  private long now;
  private long patience;
  private long lastMoved;

  private final class Polled {
    final NodeLink link;
    final ClientConnection connection;
    boolean listed;
    long lastActive;

    Polled(NodeLink link, Caller caller) {
      this.link = link;
      connection = broker.accept(link, caller, this::wake);
    }

    void wake() {
      if (!listed && !connection.isClosed()) {
        listed = true;
        lastActive = System.nanoTime();
        link.disarm();
        busy.add(this);
      }
    }

    /** Polls once; arms the link instead if it has been quiet for long enough. */
    boolean poll() {
      boolean moved = connection.poll();
      if (!moved && now - lastActive > patience) {
        connection.arm();
        moved = connection.poll();
        listed = moved;
        if (moved) {
          link.disarm();
        }
      }
      if (moved) {
        lastActive = now;
      }
      listed &= !connection.isClosed();
      return moved;
    }
  }

  ConnectionPoller(Broker broker, Sleeper sleeper) {
    this.broker = broker;
    this.sleeper = sleeper;
  }

  void add(NodeLink link, Caller caller) {
    Polled polled = new Polled(link, caller);
    try {
      link.attach(sleeper.newBell(polled::wake));
    } catch (IOException e) {
      // The first poll finds the link closed, and ends the connection.
      link.close();
    }
    polled.wake();
  }

  boolean isIdle() {
    return busy.isEmpty();
  }

  /** Polls each busy connection once, and tells whether any bytes moved. */
  boolean poll(long nanos) {
    now = nanos;
    patience = broker.pollingNanos(nanos);
    if (busy.size() > FEW) {
      // However long the wait strategy is, idle links must not slow the turns of busy ones.
      patience = Math.min(patience, PATIENCE_WHILE_AWAKE_NANOS);
    } else if (now - lastMoved <= patience) {
      patience = Math.max(patience, PATIENCE_WHILE_AWAKE_NANOS);
    }
    boolean moved = false;
    for (int i = 0; i < busy.size(); ) {
      Polled polled = busy.get(i);
      moved |= polled.poll();
      if (polled.listed) {
        i++;
      } else {
        busy.set(i, busy.get(busy.size() - 1));
        busy.remove(busy.size() - 1);
      }
    }
    lastMoved = moved ? now : lastMoved;
    return moved;
  }
}
