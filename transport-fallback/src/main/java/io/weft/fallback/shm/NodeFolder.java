package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The private folder of one running node. The node holds a lock on a file in it, which the system
 * drops when the process dies; the next node to start then deletes the folder. Any thread may call.
 */
final class NodeFolder implements AutoCloseable {
  static final Pattern NAME = Pattern.compile("weft-\\d+-\\d+-\\p{XDigit}{16}");

  private static final Logger LOG = System.getLogger("io.weft.shm");
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String LOCK = "lock";
  private static final byte[] ZEROS = new byte[8192];

  /**
   * Starts the name of every folder of this process, under any class loader. Those are never
   * probed, because closing any descriptor of a file drops the process's lock on it.
   */
  private static final String OWN_PREFIX =
      "weft-"
          + ProcessHandle.current().pid()
          + "-"
          + ProcessHandle.current().info().startInstant().map(Instant::toEpochMilli).orElse(0L)
          + "-";

  private final Path path;
  private final UserPrincipal owner;
  private FileChannel lock;
  private boolean closed;

  /** Makes a folder in {@code parent}, and deletes those that dead nodes left there. */
  NodeFolder(Path parent) throws IOException {
    String name = OWN_PREFIX + randomHex(8);
    Path real = Files.createDirectories(parent.toAbsolutePath()).toRealPath();
    path = Files.createDirectory(real.resolve(name), only(real, "rwx------"));
    try {
      owner = Files.getOwner(path);
      lock = takeLock(path);
    } catch (IOException e) {
      delete(path);
      throw e;
    }
    sweep(real);
  }

  /** Deletes the folders that dead nodes left in {@code parent}, and leaves none of its own. */
  static void cleanUp(Path parent) throws IOException {
    try (Stream<Path> content = Files.list(parent)) {
      if (content.anyMatch(NodeFolder::isOfAnotherProcess)) {
        // Creating a folder shows which file owner this process is, and sweeps the dead ones.
        new NodeFolder(parent).close();
      }
    }
  }

  private static boolean isOfAnotherProcess(Path folder) {
    String name = String.valueOf(folder.getFileName());
    return NAME.matcher(name).matches() && !name.startsWith(OWN_PREFIX);
  }

  private static String randomHex(int size) {
    byte[] bytes = new byte[size];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  // The file gets its name once it is locked, so that nobody takes a starting node for a dead one.
  private static FileChannel takeLock(Path folder) throws IOException {
    Path fresh = Files.createFile(folder.resolve("starting"), only(folder, "rw-------"));
    FileChannel channel = FileChannel.open(fresh, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() == null) {
        throw new IOException("another process has locked the node's new folder");
      }
      Files.move(fresh, folder.resolve(LOCK), StandardCopyOption.ATOMIC_MOVE);
      return channel;
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  private static FileAttribute<?>[] only(Path where, String permissions) {
    return where.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  private void sweep(Path parent) {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, "weft-*")) {
      for (Path each : folders) {
        if (isAbandoned(each)) {
          delete(each);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LOG.log(Level.DEBUG, "Cannot look for the folders of dead nodes", e);
    }
  }

  private boolean isAbandoned(Path folder) {
    try {
      if (!isOfAnotherProcess(folder)
          || !Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
          || !Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(owner)) {
        return false;
      }
      try (FileChannel probe = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
        return probe.tryLock() != null;
      }
    } catch (IOException | OverlappingFileLockException startingOrBeingSwept) {
      return false;
    }
  }

  /**
   * Makes and maps a file of zeros, which is deleted when the region is freed. Every page is
   * written first: a full disk is then an exception here, and not a fault at some later store.
   */
  Region newFile(FileKind kind, int size) throws IOException {
    // The name is random, so that one file's name does not reveal another's.
    return newFile(kind, path.resolve(kind.fileName(randomHex(16))), size);
  }

  /** The same, for a file in this folder whose name the caller has chosen. */
  Region newFile(FileKind kind, Path file, int size) throws IOException {
    kind.checkRoom();
    try {
      restore();
      Files.createFile(file, only(path, "rw-------"));
      // Unlike a channel, this stream is not closed by an interrupt.
      try (OutputStream out = new FileOutputStream(file.toFile())) {
        for (int left = size; left > 0; left -= ZEROS.length) {
          out.write(ZEROS, 0, Math.min(left, ZEROS.length));
        }
      }
      return Mapper.map(kind, file, FileChannel.MapMode.READ_WRITE, () -> unlink(file));
    } catch (IOException e) {
      unlink(file);
      throw new IOException(
          "cannot make a file of %d bytes in %s (%s). Free some space there, or set shmFolder."
              .formatted(size, Printable.quote(String.valueOf(path.getParent())), describe(e)),
          e);
    }
  }

  /**
   * Makes the folder and its lock again if they have been deleted, as systemd does when the user
   * logs out. The name stays, since open links look for rings there.
   */
  private synchronized void restore() throws IOException {
    if (closed) {
      throw new IOException("the node is stopping");
    }
    if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS)) {
      Path parent = Files.createDirectories(Objects.requireNonNull(path.getParent()));
      Files.createDirectory(path, only(parent, "rwx------"));
    }
    if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
        || !Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(owner)) {
      throw new IOException("something else has taken the place of the node's folder");
    }
    if (Files.notExists(path.resolve(LOCK))) {
      Quietly.close(lock);
      lock = takeLock(path);
    }
  }

  /** The reason for a failure, since a file exception's message is often only its path. */
  static String describe(Exception failure) {
    return failure instanceof FileSystemException named
        ? Objects.requireNonNullElse(named.getReason(), named.getClass().getSimpleName())
        : Printable.reason(failure);
  }

  /**
   * Deletes a file if it can. On systems that cannot delete a mapped file, a later call does it.
   */
  static void unlink(Path file) {
    Quietly.close(() -> Files.deleteIfExists(file));
  }

  // The lock file is deleted last, so that a half-deleted folder can still be swept.
  private static void delete(Path folder) {
    Path lockFile = folder.resolve(LOCK);
    try (DirectoryStream<Path> content = Files.newDirectoryStream(folder)) {
      for (Path each : content) {
        if (!each.equals(lockFile)) {
          Files.deleteIfExists(each);
        }
      }
      Files.deleteIfExists(lockFile);
    } catch (IOException | DirectoryIteratorException e) {
      LOG.log(Level.DEBUG, "Cannot empty a shared-memory folder", e);
    }
    unlink(folder);
  }

  @Override
  public synchronized void close() {
    closed = true;
    Quietly.close(lock);
    delete(path);
  }
}
