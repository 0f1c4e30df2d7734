package io.weft.node.journal;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A folder of the file system, locked for as long as it is open. */
public final class FileDisk implements Disk {
  private static final String LOCK = "journal.lock";
  private static final boolean CAN_SYNC_FOLDERS =
      !System.getProperty("os.name", "").startsWith("Windows");

  // Closing any descriptor of a file drops the process's lock on it. So a folder that is open here
  // is refused before its lock file is touched, and a descriptor that met the lock of another class
  // loader is kept for the next attempt.
  private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();
  private static final Map<Path, AsynchronousFileChannel> KEPT = new ConcurrentHashMap<>();

  private final Path folder;
  private final FileStore store;
  private final AsynchronousFileChannel lock;
  private volatile int journals = 1;

  private FileDisk(Path folder, FileStore store, AsynchronousFileChannel lock) {
    this.folder = folder;
    this.store = store;
    this.lock = lock;
  }

  /** Makes the folder if need be, and fails if it is in use, in this process or another. */
  public static FileDisk open(Path path) throws IOException {
    makeDurably(path.toAbsolutePath(), ownerOnly(path));
    Path folder = path.toRealPath();
    FileStore store = Files.getFileStore(folder);
    if (!OPEN.add(folder)) {
      throw inUse(folder);
    }
    try {
      return new FileDisk(folder, store, lock(folder));
    } catch (IOException | RuntimeException e) {
      OPEN.remove(folder);
      throw e;
    }
  }

  /** The attributes of a new folder that other users of the host must not get into. */
  public static FileAttribute<?>[] ownerOnly(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
        }
        : new FileAttribute<?>[0];
  }

  private static void makeDurably(Path folder, FileAttribute<?>... rights) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      if (Files.exists(folder) && !Files.isDirectory(folder)) {
        throw new IOException(quote(folder) + " is not a folder. Name a folder for the journal.");
      }
      makeDurably(parent);
      Files.createDirectories(folder, rights);
      syncFolder(parent);
    }
  }

  private static AsynchronousFileChannel lock(Path folder) throws IOException {
    AsynchronousFileChannel channel = KEPT.remove(folder);
    if (channel == null) {
      channel =
          FileHandle.channel(
              folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }
    try {
      if (channel.tryLock() == null) {
        throw inUse(folder);
      }
      return channel;
    } catch (OverlappingFileLockException e) {
      KEPT.put(folder, channel);
      throw inUse(folder);
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  private static IOException inUse(Path folder) {
    return new IOException(
        "The data folder "
            + quote(folder)
            + " is in use by another node. Stop that node, or name another folder.");
  }

  /** Replaces a small file so that a power failure leaves either the old text or the new. */
  public static void replace(Path file, String text) throws IOException {
    Path next = file.resolveSibling(file.getFileName() + ".new");
    Files.writeString(next, text);
    try (AsynchronousFileChannel channel = FileHandle.channel(next, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    syncFolder(file.toAbsolutePath().resolveSibling(""));
  }

  static void syncFolder(Path folder) throws IOException {
    if (CAN_SYNC_FOLDERS) {
      try (AsynchronousFileChannel channel = FileHandle.channel(folder, StandardOpenOption.READ)) {
        channel.force(true);
      }
    }
  }

  static String quote(Path path) {
    return Printable.quote(path.toString());
  }

  @Override
  public List<String> list() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @Override
  public Handle create(String name) throws IOException {
    return FileHandle.open(
        folder.resolve(name),
        store,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  @Override
  public Handle open(String name) throws IOException {
    return FileHandle.open(
        folder.resolve(name), store, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    try {
      Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw FileHandle.explain("rename", folder.resolve(from), store, e);
    }
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(folder.resolve(name));
  }

  @Override
  public void syncNames() throws IOException {
    syncFolder(folder);
  }

  @Override
  public long capacity() throws IOException {
    return store.getTotalSpace();
  }

  @Override
  public long freeSpace() throws IOException {
    return store.getUsableSpace();
  }

  /** Says how many partitions keep their journals on this disk. Any thread may call. */
  public void shareAmong(int partitions) {
    journals = partitions;
  }

  @Override
  public int journals() {
    return journals;
  }

  @Override
  public long random() {
    return new SecureRandom().nextLong();
  }

  @Override
  public String locate(String name) {
    return quote(folder.resolve(name));
  }

  @Override
  public void close() {
    if (lock.isOpen()) {
      Quietly.close(lock);
      OPEN.remove(folder);
    }
  }
}
