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
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.function.BiConsumer;

/** The hellos that are under way, bounded in number and time. Owned by the greeter's thread. */
final class Lobby {
  static final int CAPACITY = 1024;

  private static final Logger LOG = System.getLogger("io.weft.hello");

  /** Oldest first, which is also the order of their deadlines. */
  private final Set<Greeting> waiting = new LinkedHashSet<>();

  /** Those whose proofs have yet to be checked, in the order in which the proofs came. */
  private final Map<Greeting, Doorkeeper.Attempt> proving = new LinkedHashMap<>();

  private final Complaints complaints = new Complaints();
  private final Handshakes handshakes = new Handshakes();
  private final Greeting.House house;
  private final Doorkeeper doorkeeper;
  private final long timeoutMillis;
  private final BiConsumer<NodeLink, Caller> onLink;

  private interface Move {
    void make() throws IOException;
  }

  Lobby(Acceptors acceptors, Door door, long timeoutMillis, BiConsumer<NodeLink, Caller> onLink) {
    this.timeoutMillis = timeoutMillis;
    this.onLink = onLink;
    doorkeeper = new Doorkeeper(door.users(), complaints);
    house = new Greeting.House(acceptors, doorkeeper, door, handshakes);
  }

  /** Never turns a newcomer away, or connections that say nothing could lock clients out. */
  void admit(SocketChannel socket, Selector selector) {
    if (waiting.size() >= CAPACITY && !evictStranger()) {
      Greeting oldest =
          waiting.stream()
              .filter(each -> !each.isLoggedIn())
              .findFirst()
              .orElse(waiting.iterator().next());
      complain(oldest, "crowd", CAPACITY + " newer hellos are under way");
    }
    try {
      Wire.prepare(socket);
      SelectionKey key = socket.register(selector, SelectionKey.OP_READ);
      Greeting greeting = new Greeting(key, house, Deadline.afterMillis(timeoutMillis));
      key.attach(greeting);
      waiting.add(greeting);
    } catch (IOException alreadyGone) {
      Quietly.close(socket);
    }
  }

  /** Closes the oldest connection that has not greeted, and tells whether there was one. */
  boolean evictStranger() {
    for (Greeting each : waiting) {
      if (each.isStranger()) {
        drop(each, "it is silent and its place is needed");
        return true;
      }
    }
    return false;
  }

  void serve(SelectionKey key) {
    Greeting greeting = (Greeting) key.attachment();
    guard(
        greeting,
        () -> {
          NodeLink link = greeting.advance();
          Doorkeeper.Attempt attempt = greeting.attempt();
          if (link != null) {
            key.cancel();
            handOver(greeting, link);
          } else if (attempt != null) {
            proving.put(greeting, attempt);
          }
        });
  }

  private void handOver(Greeting greeting, NodeLink link) {
    forget(greeting);
    boolean taken = false;
    try {
      onLink.accept(link, greeting.caller(link));
      taken = true;
    } finally {
      if (!taken) {
        Quietly.close(link);
      }
    }
  }

  /** Whatever goes wrong ends only this hello. */
  private void guard(Greeting greeting, Move move) {
    try {
      move.make();
    } catch (Misfit e) {
      greeting.part();
      complaints.warn(e.subject(), closing(greeting, Printable.reason(e)));
    } catch (MalformedException e) {
      complain(greeting, "garbage", "it sent " + e.getMessage());
    } catch (IOException e) {
      // Health checks and clients that give up end here.
      drop(greeting, Printable.reason(e));
    } catch (RuntimeException | LinkageError | ServiceConfigurationError | OutOfMemoryError e) {
      forget(greeting);
      greeting.abandon();
      LOG.log(Level.ERROR, "The hello from " + greeting.peer() + " failed", e);
    }
  }

  /** Does what is due, and returns the milliseconds until more is, which are at least one. */
  long tend() {
    long overdue = expire();
    long stalled = handshakes.tend(this::serve, this::evictStalled);
    return Math.min(Math.min(overdue, stalled), checkProofs());
  }

  private void evictStalled(SelectionKey key) {
    complain((Greeting) key.attachment(), "stalled", "its TLS handshake is slow, and others wait");
  }

  private long expire() {
    while (!waiting.isEmpty()) {
      Greeting oldest = waiting.iterator().next();
      long millis = oldest.deadline().remainingMillis();
      if (millis > 0) {
        return millis;
      }
      String reason = "its hello took more than helloTimeout, " + timeoutMillis + " ms";
      if (oldest.isStranger()) {
        drop(oldest, reason);
      } else {
        complain(oldest, "timeout", reason);
      }
    }
    return Long.MAX_VALUE;
  }

  private long checkProofs() {
    long now = Doorkeeper.now();
    List<Map.Entry<Greeting, Doorkeeper.Attempt>> due =
        proving.entrySet().stream()
            .filter(each -> doorkeeper.delay(each.getValue(), now) == 0)
            .map(each -> Map.entry(each.getKey(), each.getValue()))
            .sorted(Comparator.comparingInt(each -> doorkeeper.suspicion(each.getValue(), now)))
            .toList();
    for (Map.Entry<Greeting, Doorkeeper.Attempt> each : due) {
      // A failure just now may have put it off again.
      if (doorkeeper.delay(each.getValue(), now) == 0) {
        proving.remove(each.getKey());
        guard(each.getKey(), () -> each.getKey().judge(now));
      }
    }
    return proving.values().stream()
        .mapToLong(attempt -> Math.max(1, doorkeeper.delay(attempt, now)))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void drop(Greeting greeting, String reason) {
    LOG.log(Level.DEBUG, close(greeting, reason));
  }

  private void complain(Greeting greeting, String subject, String reason) {
    complaints.warn(subject, close(greeting, reason));
  }

  /** Returns a line for the log. */
  private String close(Greeting greeting, String reason) {
    forget(greeting);
    greeting.abandon();
    return closing(greeting, reason);
  }

  private static String closing(Greeting greeting, String reason) {
    return "Closed the connection from " + greeting.peer() + ": " + reason;
  }

  private void forget(Greeting greeting) {
    waiting.remove(greeting);
    proving.remove(greeting);
  }

  void clear() {
    waiting.forEach(Greeting::abandon);
    waiting.clear();
    proving.clear();
    handshakes.close();
  }
}
