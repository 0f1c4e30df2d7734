package io.weft.fallback.memfd;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** The names of nodes' sockets, and the folder that holds them. Any thread may call. */
final class SocketFolder {
  private static final Pattern NAME = Pattern.compile("weft-\\p{XDigit}{16}\\.sock");
  private static final SecureRandom RANDOM = new SecureRandom();

  private SocketFolder() {}

  /**
   * Makes the folder if need be, deletes the sockets of dead nodes, and names a new one. The name
   * is random, so that nobody can take it first.
   */
  static Path newSocket(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    try (DirectoryStream<Path> sockets = Files.newDirectoryStream(folder, SocketFolder::isSocket)) {
      sockets.forEach(each -> Quietly.close(() -> deleteIfDead(each)));
    } catch (DirectoryIteratorException e) {
      throw new IOException("the folder cannot be listed", e);
    }
    return folder.resolve("weft-" + HexFormat.of().toHexDigits(RANDOM.nextLong()) + ".sock");
  }

  private static void deleteIfDead(Path socket) throws IOException {
    try (UnixSocket probe = UnixSocket.open()) {
      if (!probe.connect(socket)) {
        Files.delete(socket);
      }
    }
  }

  static boolean isNamedLikeASocket(Path file) {
    return file.isAbsolute() && NAME.matcher(String.valueOf(file.getFileName())).matches();
  }

  /** Whether a file looks like a node's socket. A symbolic link to one does not. */
  static boolean isSocket(Path file) {
    try {
      return isNamedLikeASocket(file)
          && Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
              .isOther();
    } catch (IOException absent) {
      return false;
    }
  }
}
