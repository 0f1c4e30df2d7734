package io.weft.core.wait;

import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A descriptor from native code, such as a socket from another process or an RDMA completion
 * channel, in a form that a selector can watch.
 *
 * <p>Java makes no channel from a descriptor, and hides a channel's number. But Linux always gives
 * out the lowest free number. So this class notes that number, opens a pipe, proves which number
 * from there on the pipe got, and puts the descriptor in the pipe's place.
 *
 * @param channel non-blocking, and only for watching and closing
 * @param descriptor the number of the copy until the channel is closed
 */
public record AdoptedDescriptor(SelectableChannel channel, int descriptor) {
  private static final int F_GETFL = 3;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;

  /** An attempt fails if another thread closes a lower descriptor in the same instant. */
  private static final int ATTEMPTS = 50;

  /** How many numbers other threads may take before the pipe gets its own. */
  private static final int NUMBERS = 32;

  /** The functions of the C library that this needs, which a transport binds. */
  public interface Calls {
    int fcntl(int descriptor, int command, Object... arguments);

    int dup3(int from, int to, int flags);

    int close(int descriptor);
  }

  /** Adopts a copy of a non-blocking descriptor. Any thread may call. */
  public static AdoptedDescriptor of(Calls libc, int original) throws IOException {
    for (int i = 0; i < ATTEMPTS; i++) {
      AdoptedDescriptor adopted = attempt(libc, original);
      if (adopted != null) {
        return adopted;
      }
    }
    throw new IOException("this JVM cannot watch a native descriptor");
  }

  private static @Nullable AdoptedDescriptor attempt(Calls libc, int original) throws IOException {
    int lowest = libc.fcntl(original, F_DUPFD_CLOEXEC, 0);
    if (lowest < 0) {
      throw new IOException("the process has too many open files");
    }
    libc.close(lowest);
    Pipe pipe = Pipe.open();
    AdoptedDescriptor adopted = null;
    try {
      for (int number = lowest; adopted == null && number < lowest + NUMBERS; number++) {
        if (hasNumber(libc, pipe.source(), number)) {
          pipe.source().configureBlocking(false);
          if (libc.dup3(original, number, O_CLOEXEC) < 0) {
            return null;
          }
          adopted = new AdoptedDescriptor(pipe.source(), number);
        }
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
  public static boolean hasNumber(Calls libc, SelectableChannel channel, int number)
      throws IOException {
    for (int i = 0; i < Long.SIZE; i++) {
      boolean blocks = ThreadLocalRandom.current().nextBoolean();
      channel.configureBlocking(blocks);
      int flags = libc.fcntl(number, F_GETFL, 0);
      if (flags < 0 || ((flags & O_NONBLOCK) == 0) != blocks) {
        return false;
      }
    }
    return true;
  }
}
