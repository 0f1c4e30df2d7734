package io.weft.it;

import io.weft.core.access.Credential;
import io.weft.node.access.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Writes users files whose hashes are quick, and where each user's password follows from the name.
 */
public final class TestUsers {
  private static final Map<String, String> HASHES = new ConcurrentHashMap<>();

  private TestUsers() {}

  public static String password(String user) {
    return "secret of " + user;
  }

  /** A user's line, which is the same each time. */
  public static String user(String name, String... roles) {
    String hash =
        HASHES.computeIfAbsent(
            name, key -> Credential.of(password(key), Credential.FEWEST_ITERATIONS).text());
    return UsersFile.lineOf(name, List.of(roles), hash);
  }

  /** Writes or replaces the file in a folder, and returns the node's setting that names it. */
  public static String write(Path folder, String... lines) throws IOException {
    Path file = folder.resolve("users");
    Path draft = Files.write(folder.resolve("users.new"), List.of(lines));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    return "users=" + file;
  }
}
