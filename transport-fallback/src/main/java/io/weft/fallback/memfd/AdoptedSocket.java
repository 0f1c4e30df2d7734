package io.weft.fallback.memfd;

import static io.weft.fallback.memfd.SystemCalls.check;
import static io.weft.fallback.memfd.SystemCalls.libc;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A socket from another process, in a form that a selector can watch.
 *
 * <p>Java makes no channel from a descriptor, and hides a channel's number. But Linux always gives
 * out the lowest free number. So this class notes that number, opens a pipe, proves that the pipe
 * got it, and puts the socket in the pipe's place.
 *
 * @param channel non-blocking, and only for watching and closing
 * @param descriptor the socket's number until the channel is closed
 */
record AdoptedSocket(SelectableChannel channel, int descriptor) {
  private static final int F_GETFL = 3;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;

  /** An attempt fails if another thread opens or closes a descriptor in the same instant. */
  private static final int ATTEMPTS = 50;

  /** Adopts a copy of a non-blocking socket. Any thread may call. */
  static AdoptedSocket of(Descriptor socket) throws IOException {
    for (int i = 0; i < ATTEMPTS; i++) {
      AdoptedSocket adopted = attempt(socket.descriptor());
      if (adopted != null) {
        return adopted;
      }
    }
    throw new IOException("this JVM cannot watch a socket that the node has handed over");
  }

  private static @Nullable AdoptedSocket attempt(int socket) throws IOException {
    int lowest = check("fcntl", libc().fcntl(socket, F_DUPFD_CLOEXEC, 0));
    libc().close(lowest);
    Pipe pipe = Pipe.open();
    AdoptedSocket adopted = null;
    try {
      if (hasNumber(pipe.source(), lowest)) {
        pipe.source().configureBlocking(false);
        check("dup3", libc().dup3(socket, lowest, O_CLOEXEC));
        adopted = new AdoptedSocket(pipe.source(), lowest);
      }
      return adopted;
    } finally {
      Quietly.close(pipe.sink());
      if (adopted == null) {
        Quietly.close(pipe.source());
      }
    }
  }

  /**
   * Whether a descriptor follows a channel through 64 random choices of blocking mode, as no other
   * would. It only reads the descriptor's flags, since that may be anyone's.
   */
  static boolean hasNumber(SelectableChannel channel, int number) throws IOException {
    for (int i = 0; i < Long.SIZE; i++) {
      boolean blocks = ThreadLocalRandom.current().nextBoolean();
      channel.configureBlocking(blocks);
      int flags = libc().fcntl(number, F_GETFL, 0);
      if (flags < 0 || ((flags & O_NONBLOCK) == 0) != blocks) {
        return false;
      }
    }
    return true;
  }
}
