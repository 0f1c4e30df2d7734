package io.weft.cli;

import io.weft.core.access.Credential;
import io.weft.core.access.UserAccount;
import io.weft.core.access.UserLimits;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.node.access.TextFile;
import io.weft.node.access.UsersFile;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Edits a users file, which a running node reloads by itself. */
@Command(name = "user", description = "Adds, limits, removes and lists the users of a node.")
final class UserCommand {
  private static final int LONGEST_PASSWORD = 1024;

  /** The option that each of the commands has. */
  static final class Location {
    @Option(
        names = "--users",
        required = true,
        defaultValue = "${env:WEFT_USERS}",
        paramLabel = "FILE",
        description = "The file that the node's setting users names. Default: WEFT_USERS.")
    private Path file = Path.of("");
  }

  @Command(
      name = "add",
      description = {
        "Adds a user, or gives one a new password. The file is made if need be.",
        "The password is asked for on a terminal, and else is the first line of standard input."
      })
  void add(
      @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
      @Option(
              names = "--roles",
              split = ",",
              paramLabel = "ROLE",
              description =
                  "The user's roles. Default: those that they have, or messaging, which may do all"
                      + " but manage. admin may do everything.")
          @Nullable List<String> roles,
      @Option(
              names = "--certificate",
              description = "Sets no password: the user logs in by a client certificate.")
          boolean certificate,
      @Mixin Location location)
      throws IOException {
    // A wrong name or role is refused before a password is asked for.
    put(UsersEditor.read(location.file), location.file, name, roles, UsersFile.CERTIFICATE);
    String secret =
        certificate
            ? UsersFile.CERTIFICATE
            : Credential.of(readPassword(name), Credential.ITERATIONS).text();
    UsersEditor.edit(location.file, lines -> put(lines, location.file, name, roles, secret));
    System.out.println("Wrote the user " + Printable.quote(name));
  }

  private static List<String> put(
      List<String> lines, Path file, String name, @Nullable List<String> roles, String secret)
      throws IOException {
    UsersFile.parse(file, lines);
    List<String> changed = new ArrayList<>(lines);
    int at = 0;
    while (at < lines.size() && !UsersFile.isLineOf(name, lines.get(at))) {
      at++;
    }
    List<String> earlier =
        at < lines.size() ? UsersFile.rolesOn(changed.remove(at)) : List.of(UsersFile.MESSAGING);
    changed.add(at, UsersFile.lineOf(name, roles == null ? earlier : roles, secret));
    UsersFile.parse(file, changed);
    return changed;
  }

  @SuppressWarnings("SystemConsoleNull") // Where it is never null, it reads a pipe as well.
  private static String readPassword(String name) throws IOException {
    Console console = System.console();
    String password = console == null ? readLine() : ask(console, name);
    if (password.isEmpty() || password.length() > LONGEST_PASSWORD) {
      throw new IOException("A password must have 1 to " + LONGEST_PASSWORD + " characters");
    }
    return password;
  }

  private static String readLine() throws IOException {
    String line =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
    return line == null ? "" : line.replaceFirst("^\\x{FEFF}", "");
  }

  private static String ask(Console console, String name) throws IOException {
    char[] password = console.readPassword("Password for %s: ", name);
    if (password != null && !Arrays.equals(password, console.readPassword("Again: "))) {
      throw new IOException("The two passwords differ");
    }
    return password == null ? "" : new String(password);
  }

  @Command(name = "remove", description = "Removes a user, whose connections then end.")
  void remove(
      @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
      @Mixin Location location)
      throws IOException {
    UsersEditor.edit(
        location.file,
        lines -> {
          find(location.file, lines, name);
          return lines.stream()
              .filter(line -> !UsersFile.isLineOf(name, line) && !UsersFile.isLimitOf(name, line))
              .toList();
        });
    System.out.println("Removed the user " + Printable.quote(name));
  }

  private static UserAccount find(Path file, List<String> lines, String name) throws IOException {
    UserAccount account = UsersFile.parse(file, lines).get(name);
    if (account == null) {
      throw new IOException("There is no user " + Printable.quote(name));
    }
    return account;
  }

  @Command(
      name = "limit",
      description =
          "Sets a user's limits. One that is not given stays as it is, and none removes one.")
  void limit(
      @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
      @Option(
              names = "--max-connections",
              paramLabel = "N",
              description = "The most connections at once.")
          @Nullable String connections,
      @Option(
              names = "--max-stored-bytes",
              paramLabel = "SIZE",
              description = "The most that the user's waiting messages may take, as in 512MiB.")
          @Nullable String storedBytes,
      @Mixin Location location)
      throws IOException {
    if (connections == null && storedBytes == null) {
      throw new IOException("Give --max-connections, --max-stored-bytes or both");
    }
    UsersEditor.edit(
        location.file,
        lines -> {
          UserLimits old = find(location.file, lines, name).limits();
          UserLimits limits =
              new UserLimits(
                  limitOf(UserLimits.CONNECTIONS, connections, old.connections()),
                  limitOf(UserLimits.STORED_BYTES, storedBytes, old.storedBytes()));
          List<String> changed = new ArrayList<>();
          for (String line : lines) {
            if (!UsersFile.isLimitOf(name, line)) {
              changed.add(line);
            }
            if (UsersFile.isLineOf(name, line) && !limits.equals(UserLimits.NONE)) {
              changed.add(UsersFile.limitLineOf(name, limits));
            }
          }
          return changed;
        });
    System.out.println("Wrote the limits of the user " + Printable.quote(name));
  }

  private static long limitOf(Setting<Long> limit, @Nullable String given, long old)
      throws IOException {
    if (given == null) {
      return old;
    }
    try {
      return given.equalsIgnoreCase("none") ? UserLimits.UNLIMITED : limit.parse(given);
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Command(
      name = "list",
      description = "Checks the file, and lists its users with their roles and limits.")
  void list(@Mixin Location location) throws IOException {
    List<String> lines = TextFile.readLines(location.file);
    Map<String, UserAccount> accounts = UsersFile.parse(location.file, lines);
    for (String line : lines) {
      UserAccount user = UsersFile.userOn(line).map(accounts::get).orElse(null);
      if (user != null) {
        String roles = String.join(",", UsersFile.rolesOn(line));
        System.out.println((user.name() + " " + roles + " " + user.limits()).strip());
      }
    }
  }
}
