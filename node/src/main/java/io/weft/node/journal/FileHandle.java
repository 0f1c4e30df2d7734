package io.weft.node.journal;

import io.weft.core.settings.Printable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileStore;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A file that an interrupt cannot close: an asynchronous channel whose work runs on the caller's
 * thread. No other class of the JDK offers that together with {@code fdatasync}.
 */
final class FileHandle implements Disk.Handle {
  /** The JDK copies through a direct buffer as large as the call, and keeps it for the thread. */
  private static final int LARGEST_CALL = 1 << 20;

  private static final byte[] ZEROS = new byte[64 << 10];
  private static final ExecutorService CALLER = new CallersThread();

  private final Path path;
  private final FileStore store;
  private final AsynchronousFileChannel channel;

  private FileHandle(Path path, FileStore store, AsynchronousFileChannel channel) {
    this.path = path;
    this.store = store;
    this.channel = channel;
  }

  static FileHandle open(Path path, FileStore store, OpenOption... options) throws IOException {
    try {
      return new FileHandle(path, store, channel(path, options));
    } catch (IOException e) {
      throw explain("open", path, store, e);
    }
  }

  static AsynchronousFileChannel channel(Path path, OpenOption... options) throws IOException {
    return FileOpener.open(() -> AsynchronousFileChannel.open(path, Set.of(options), CALLER));
  }

  /**
   * Describes an I/O failure, as a {@link Disk.FullException} if the disk is full. The JDK hides
   * errno and localizes its text, so the free space is checked as well.
   */
  static IOException explain(String verb, Path path, FileStore store, IOException failure)
      throws IOException {
    IOException explained = failed(verb, path, failure);
    String reason = Printable.reason(failure);
    boolean isFull =
        reason.endsWith("No space left on device")
            || reason.endsWith("quota exceeded")
            || store.getUsableSpace() < ZEROS.length;
    return isFull ? new Disk.FullException(Printable.reason(explained)) : explained;
  }

  private static IOException failed(String verb, Path path, IOException failure) {
    return new IOException(
        "Cannot " + verb + " " + FileDisk.quote(path) + ": " + Printable.reason(failure), failure);
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public void read(long position, byte[] bytes, int offset, int length) throws IOException {
    try {
      for (int done = 0; done < length; ) {
        int count = outcome(channel.read(part(bytes, offset, length, done), position + done));
        if (count < 0) {
          throw new EOFException("it ends before offset " + (position + length));
        }
        done += count;
      }
    } catch (IOException e) {
      throw failed("read", path, e);
    }
  }

  @Override
  public void write(long position, byte[] bytes, int offset, int length) throws IOException {
    try {
      for (int done = 0; done < length; ) {
        done += outcome(channel.write(part(bytes, offset, length, done), position + done));
      }
    } catch (IOException e) {
      throw explain("write", path, store, e);
    }
  }

  @Override
  public void resize(long size) throws IOException {
    channel.truncate(size);
    for (long end = size(); end < size; end += ZEROS.length) {
      write(end, ZEROS, 0, (int) Math.min(ZEROS.length, size - end));
    }
  }

  @Override
  public void sync() throws IOException {
    try {
      channel.force(false);
    } catch (IOException e) {
      throw failed("sync", path, e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static ByteBuffer part(byte[] bytes, int offset, int length, int done) {
    return ByteBuffer.wrap(bytes, offset + done, Math.min(LARGEST_CALL, length - done));
  }

  private static int outcome(Future<Integer> call) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return call.get();
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (ExecutionException e) {
          throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static final class CallersThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable work) {
      work.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
