package io.weft.cli;

import io.weft.core.settings.Printable;
import io.weft.node.access.TextFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.Objects;

/** Changes a users file in one step, so that neither a node nor a crash sees half of a change. */
final class UsersEditor {
  private static final List<String> NEW_FILE =
      List.of(
          "# Weft's users and roles. A running node takes in a change within a few seconds.",
          "# role NAME send,consume,create,manage PATTERN",
          "# user NAME ROLE,ROLE HASH",
          "# limit NAME maxConnections=N,maxStoredBytes=SIZE");

  interface Change {
    List<String> apply(List<String> lines) throws IOException;
  }

  private UsersEditor() {}

  static List<String> read(Path file) throws IOException {
    return Files.exists(file) ? TextFile.readLines(file) : NEW_FILE;
  }

  /** A new file is private to its owner; one that exists keeps its owner and permissions. */
  static void edit(Path given, Change change) throws IOException {
    Path file = Files.exists(given) ? given.toRealPath() : given.toAbsolutePath();
    Path lockFile = file.resolveSibling(file.getFileName() + ".lock");
    try (FileChannel lock =
        FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      lock.lock();
      replace(file, change.apply(read(file)));
      // Under sudo, a lock file that stayed root's would lock out the owner of the users file.
      Files.setOwner(lockFile, Files.getOwner(file));
    } catch (NoSuchFileException | AccessDeniedException e) {
      throw new IOException(
          "Cannot write "
              + Printable.quote(file.toString())
              + ": its folder must exist, and this user must be allowed to write there",
          e);
    }
  }

  private static void replace(Path file, List<String> lines) throws IOException {
    Path draft = Files.createTempFile(Objects.requireNonNull(file.getParent()), "users", ".new");
    try {
      Files.write(draft, lines, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
      if (view != null && Files.exists(file)) {
        PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
        view.setOwner(old.owner());
        view.setGroup(old.group());
        view.setPermissions(old.permissions());
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      if (view != null) {
        try (FileChannel folder = FileChannel.open(file.getParent())) {
          folder.force(true);
        }
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
