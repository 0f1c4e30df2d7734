package io.weft.core.hello;

import io.weft.core.access.Caller;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.function.BiConsumer;

/** The hellos that are under way, bounded in number and time. Owned by the greeter's thread. */
final class Lobby {
  static final int CAPACITY = 1024;

  private static final Logger LOG = System.getLogger("io.weft.hello");

  /** Oldest first, which is also the order of their deadlines. */
  private final Set<Greeting> waiting = new LinkedHashSet<>();

  private final Acceptors acceptors;
  private final long timeoutMillis;
  private final BiConsumer<NodeLink, Caller> onLink;

  Lobby(Acceptors acceptors, long timeoutMillis, BiConsumer<NodeLink, Caller> onLink) {
    this.acceptors = acceptors;
    this.timeoutMillis = timeoutMillis;
    this.onLink = onLink;
  }

  /** Never turns a newcomer away, or connections that say nothing could lock clients out. */
  void admit(SocketChannel socket, Selector selector) {
    if (waiting.size() >= CAPACITY && !evictStranger()) {
      drop(waiting.iterator().next(), Level.WARNING, CAPACITY + " newer hellos are under way");
    }
    try {
      Greeting greeting = new Greeting(socket, acceptors, Deadline.afterMillis(timeoutMillis));
      socket.register(selector, SelectionKey.OP_READ, greeting);
      waiting.add(greeting);
    } catch (IOException alreadyGone) {
      Quietly.close(socket);
    }
  }

  /** Closes the oldest connection that has not greeted, and tells whether there was one. */
  boolean evictStranger() {
    for (Greeting each : waiting) {
      if (each.isStranger()) {
        drop(each, Level.DEBUG, "it is silent and its place is needed");
        return true;
      }
    }
    return false;
  }

  void serve(SelectionKey key) {
    Greeting greeting = (Greeting) key.attachment();
    NodeLink link = null;
    try {
      link = greeting.advance();
      if (link != null) {
        waiting.remove(greeting);
        key.cancel();
        onLink.accept(link, greeting.caller());
      }
    } catch (MalformedException e) {
      drop(greeting, Level.WARNING, "it sent " + e.getMessage());
    } catch (IOException e) {
      // Health checks and clients that give up end here.
      drop(greeting, Level.DEBUG, Printable.reason(e));
    } catch (RuntimeException | LinkageError | ServiceConfigurationError | OutOfMemoryError e) {
      Quietly.close(link);
      waiting.remove(greeting);
      greeting.abandon();
      LOG.log(Level.ERROR, "The hello from " + greeting.peer() + " failed", e);
    }
  }

  /** Closes the hellos that are overdue, and returns the milliseconds until the next one is. */
  long expire() {
    while (!waiting.isEmpty()) {
      Greeting oldest = waiting.iterator().next();
      long millis = oldest.deadline().remainingMillis();
      if (millis > 0) {
        return millis;
      }
      drop(
          oldest,
          oldest.isStranger() ? Level.DEBUG : Level.WARNING,
          "its hello took more than helloTimeout, " + timeoutMillis + " ms");
    }
    return Long.MAX_VALUE;
  }

  private void drop(Greeting greeting, Level level, String reason) {
    waiting.remove(greeting);
    greeting.abandon();
    LOG.log(level, "Closed the connection from " + greeting.peer() + ": " + reason);
  }

  void clear() {
    waiting.forEach(Greeting::abandon);
    waiting.clear();
  }
}
