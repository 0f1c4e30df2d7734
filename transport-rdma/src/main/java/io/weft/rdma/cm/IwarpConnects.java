package io.weft.rdma.cm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps iWARP's connects from holding up any thread that others need. Such a connect is a TCP
 * connect: the call can block for minutes, and destroying the queue pair waits for its outcome. Any
 * thread may call.
 */
final class IwarpConnects {
  /** Each keeps a thread and a link's memory until the kernel gives up. */
  private static final int MOST_ABANDONED = 4;

  /** How many connects to each peer are unanswered, though nobody waits for them any more. */
  private static final Map<InetSocketAddress, Integer> ABANDONED = new ConcurrentHashMap<>();

  /** The call that connects. */
  interface Connect {
    void run() throws IOException;
  }

  private IwarpConnects() {}

  /** Connects on a thread of its own, and keeps the owner's resources until there is an outcome. */
  static void start(
      ResourceScope owner, InetSocketAddress peer, Connect connect, CompletableFuture<?> outcome)
      throws IOException {
    if (ABANDONED.getOrDefault(peer, 0) >= MOST_ABANDONED) {
      throw new IOException(
          "earlier connects to TCP port "
              + peer.getPort()
              + " are still unanswered; a firewall must admit rdmaPorts");
    }
    if (!owner.tryRetain()) {
      throw new IOException("the RDMA link is closed");
    }
    Runnable work =
        () -> {
          try (owner) {
            connect.run();
            outcome.exceptionally(failure -> null).join();
          } catch (IOException e) {
            outcome.completeExceptionally(e);
          }
        };
    Daemons.create("weft-rdma-connect", work).start();
  }

  /** Counts a connect that its caller has stopped waiting for, until its outcome. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The outcome has been reported, or is of no interest.
  static void abandon(InetSocketAddress peer, CompletableFuture<?> outcome) {
    ABANDONED.merge(peer, 1, Integer::sum);
    outcome.whenComplete(
        (result, failure) ->
            ABANDONED.computeIfPresent(peer, (key, count) -> count == 1 ? null : count - 1));
  }
}
