package io.weft.fallback.memfd;

import static io.weft.fallback.memfd.SystemCalls.check;
import static io.weft.fallback.memfd.SystemCalls.libc;

import io.weft.core.ring.Region;
import io.weft.fallback.memory.FileMapping;
import java.io.IOException;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/**
 * Memory of a fixed size that has one writer, and that other processes get as a descriptor. Any
 * thread may call.
 *
 * <p>The node {@link #create}s it, the writer maps it, and it is {@link #seal}ed before a reader
 * gets it. From then on nobody can write to it except through the mappings that exist. A read-only
 * descriptor would not do, since its holder can reopen it through {@code /proc/self/fd}. The node
 * creates even the memory that a client writes, so that it never has to take a descriptor from a
 * client.
 *
 * <p>A mapping outlives {@link #close}, and the memory lasts until its last mapping and descriptor
 * are gone.
 */
public final class Memfd extends Descriptor {
  /** An eighth of Linux's default vm.max_map_count, of which the JVM needs a good part. */
  static final int MOST_MAPPED = 8192;

  private static final int MFD_CLOEXEC = 1;
  private static final int MFD_ALLOW_SEALING = 2;
  private static final int F_ADD_SEALS = 1033;
  private static final int F_GET_SEALS = 1034;
  private static final int F_SEAL_SEAL = 1;
  private static final int F_SEAL_SHRINK = 2;
  private static final int F_SEAL_GROW = 4;
  private static final int F_SEAL_FUTURE_WRITE = 16;

  /** Touching a mapping beyond its file's end is a fault, so nobody may change the size. */
  private static final int FIXED_SIZE = F_SEAL_SHRINK | F_SEAL_GROW;

  private static final int NO_NEW_WRITER = F_SEAL_FUTURE_WRITE | F_SEAL_SEAL;

  private static final Semaphore UNMAPPED = new Semaphore(MOST_MAPPED);

  /** 0 for one that another process has made. */
  private final int createdSize;

  /** Takes charge of a descriptor that has arrived, which is checked when it is mapped. */
  Memfd(int descriptor) {
    this(descriptor, 0);
  }

  private Memfd(int descriptor, int createdSize) {
    super(descriptor);
    this.createdSize = createdSize;
  }

  /**
   * Makes zeroed memory. Every page is allocated first: a shortage is then an exception here, and
   * not a fault at some later store.
   *
   * @param name what {@code /proc} shows
   */
  public static Memfd create(String name, int size) throws IOException {
    SystemCalls.load();
    int flags = MFD_CLOEXEC | MFD_ALLOW_SEALING;
    Memfd memfd = new Memfd(check("memfd_create", libc().memfdCreate(name, flags)), size);
    try {
      memfd.allocate();
      check("fcntl", libc().fcntl(memfd.descriptor(), F_ADD_SEALS, FIXED_SIZE));
      return memfd;
    } catch (IOException e) {
      memfd.close();
      throw e;
    }
  }

  private void allocate() throws IOException {
    int result;
    do {
      result = libc().fallocate(descriptor(), 0, 0, createdSize);
    } while (result < 0 && SystemCalls.errno() == SystemCalls.EINTR);
    check("fallocate", result);
  }

  /** Maps all of it for its writer. This fails once it is sealed. */
  public Region mapToWrite() throws IOException {
    return map(MapMode.READ_WRITE);
  }

  /**
   * Maps all of it for a reader, who must check the size, and copy bytes before checking them. The
   * node does this before it hands the memory to a client, who could otherwise hold the call up.
   */
  public Region mapToRead() throws IOException {
    return map(MapMode.READ_ONLY);
  }

  private synchronized Region map(MapMode mode) throws IOException {
    if (!hasSeals(FIXED_SIZE)) {
      throw new IOException("the memory is not a memfd of a fixed size");
    }
    if (!UNMAPPED.tryAcquire()) {
      throw new IOException(
          "the process has mapped %d memfds, and leaves the rest of vm.max_map_count to the JVM"
              .formatted(MOST_MAPPED));
    }
    try {
      FileMapping mapping = FileMapping.of(Path.of("/proc/self/fd/" + descriptor()), mode);
      return new Region(
          mapping.buffer(),
          null,
          () -> {
            mapping.close();
            UNMAPPED.release();
          });
    } catch (IOException | RuntimeException e) {
      UNMAPPED.release();
      throw e;
    }
  }

  /**
   * Refuses every later way to write to it. For the process that created it.
   *
   * @throws IOException if the kernel cannot, or a holder of the memory has forbidden further seals
   */
  public synchronized void seal() throws IOException {
    addSeals();
    confirmSealed();
  }

  /** The writer's half of {@link #seal}. Any other writer could hold this call up. */
  public synchronized void addSeals() throws IOException {
    // The call fails if it is sealed already, so only its outcome counts.
    libc().fcntl(descriptor(), F_ADD_SEALS, NO_NEW_WRITER);
    if (!hasSeals(NO_NEW_WRITER)) {
      throw new IOException("a memfd cannot be sealed against writes, which needs Linux 5.1");
    }
  }

  /** The creator's half of {@link #seal}, for memory that another process writes. */
  public synchronized void confirmSealed() throws IOException {
    if (!hasSeals(NO_NEW_WRITER)) {
      throw new IOException("the writer of a memfd has not sealed it");
    }
    // Until now, its writer could give pages back.
    allocate();
  }

  private boolean hasSeals(int wanted) throws IOException {
    int seals = libc().fcntl(descriptor(), F_GET_SEALS, 0);
    return seals >= 0 && (seals & wanted) == wanted;
  }
}
