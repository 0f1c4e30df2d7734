package io.weft.fallback.memfd;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Listens on a socket's file, on a thread of its own. It reads one secret from each peer, has it
 * answered, and hangs up. Anyone on the host may connect, so it never waits for one peer. Any
 * thread may call.
 */
final class SocketListener implements AutoCloseable {
  /** Past this many peers that have not spoken, the oldest is dropped. */
  static final int MOST_SILENT = 64;

  private static final Logger LOG = System.getLogger("io.weft.shm");
  private static final int ACCEPT_PAUSE_MILLIS = 50;
  private static final long STOP_MILLIS = 10_000;

  /** Runs on the listener's thread, and must not block. */
  interface Handler {
    void answer(byte[] secret, UnixSocket peer) throws IOException;
  }

  private final Path file;
  private final UnixSocket socket;
  private final Handler handler;
  private final Thread thread = new Thread(this::run, "weft-memfd");
  private final Deque<UnixSocket> silent = new ArrayDeque<>();
  private volatile boolean stopping;

  SocketListener(Path folder, Handler handler) throws IOException {
    this.handler = handler;
    file = SocketFolder.newSocket(folder);
    socket = UnixSocket.open();
    try {
      socket.listen(file);
    } catch (IOException e) {
      socket.close();
      Quietly.close(() -> Files.deleteIfExists(file));
      throw e;
    }
    thread.setDaemon(true);
    thread.start();
  }

  Path file() {
    return file;
  }

  private void run() {
    try {
      while (!stopping) {
        List<UnixSocket> watched = new ArrayList<>(silent);
        watched.add(socket);
        UnixSocket.await(watched, -1);
        admit(accept());
      }
    } finally {
      silent.forEach(UnixSocket::close);
    }
  }

  private @Nullable UnixSocket accept() {
    try {
      return socket.accept();
    } catch (IOException e) {
      // The socket stays ready while descriptors are short, so trying again at once would spin.
      LOG.log(Level.DEBUG, "Cannot accept a peer on the socket for memfds", e);
      UnixSocket.await(List.of(), ACCEPT_PAUSE_MILLIS);
      return null;
    }
  }

  private void admit(@Nullable UnixSocket peer) {
    if (peer != null) {
      silent.add(peer);
    }
    silent.removeIf(this::serve);
    if (silent.size() > MOST_SILENT) {
      silent.remove().close();
    }
  }

  /** Returns true if it has closed the peer. */
  private boolean serve(UnixSocket peer) {
    try {
      UnixSocket.Packet request = peer.receive(MemfdTicket.SECRET_SIZE, 0);
      if (request == null) {
        return false;
      }
      handler.answer(request.bytes(), peer);
    } catch (IOException e) {
      LOG.log(Level.DEBUG, "Cannot hand memfds to a peer", e);
    }
    peer.close();
    return true;
  }

  /** Called once. */
  @Override
  public void close() {
    stopping = true;
    Quietly.close(() -> Files.deleteIfExists(file));
    socket.shutDown();
    Quietly.join(thread, STOP_MILLIS);
    // A thread that is still running might use the descriptor after its number has been reused.
    if (!thread.isAlive()) {
      socket.close();
    }
  }
}
