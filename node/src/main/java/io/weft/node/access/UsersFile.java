package io.weft.node.access;

import io.weft.core.access.Credential;
import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.access.UserLimits;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Spelling;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Parses and formats the lines of a users file. Each line is blank, a comment after {@code #}, or
 * one of
 *
 * <pre>
 * role NAME RIGHT,RIGHT PATTERN
 * user NAME ROLE,ROLE HASH
 * limit NAME maxConnections=N,maxStoredBytes=SIZE
 * </pre>
 */
public final class UsersFile {
  /** In place of a hash, for a user who logs in only by a client certificate. */
  public static final String CERTIFICATE = "certificate";

  /** The built-in role that may do all but manage. */
  public static final String MESSAGING = "messaging";

  private static final String ADMIN = "admin";
  private static final Pattern NAME = Pattern.compile("[^\\s\\p{Z}\\p{C},:]{1,128}");
  private static final Pattern COMMA = Pattern.compile("\\s*,\\s*");
  private static final Pattern LINE =
      Pattern.compile("(?i)(user|role)\\s+(\\S+)\\s+([^\\s,]++(?:\\s*+,\\s*+[^\\s,]++)*+)\\s+(.+)");

  private static final Pattern LIMIT = Pattern.compile("(?i)limit\\s+(\\S+)\\s+(.+)");

  private final Map<String, Set<Grant>> roles = new HashMap<>();
  private final Map<String, UserAccount> accounts = new LinkedHashMap<>();

  /** In the order in which lines are applied, since each kind refers to the one before. */
  private enum Kind {
    ROLE,
    USER,
    LIMIT
  }

  private record Line(int number, Kind kind, String name, List<String> list, String rest) {}

  private UsersFile() {
    roles.put(MESSAGING, Grant.everywhere(Right.SEND, Right.CONSUME, Right.CREATE));
    roles.put(ADMIN, Grant.everywhere(Right.values()));
  }

  /** The accounts by name. The exception's message is for users, and names the file and line. */
  public static Map<String, UserAccount> parse(Path file, List<String> text) throws IOException {
    UsersFile users = new UsersFile();
    List<Line> lines = new ArrayList<>();
    int number = 0;
    try {
      while (number < text.size()) {
        split(text.get(number), ++number).ifPresent(lines::add);
      }
      lines.sort(Comparator.comparing(Line::kind));
      for (Line line : lines) {
        number = line.number;
        switch (line.kind) {
          case ROLE -> users.addGrants(line);
          case USER -> users.addUser(line);
          case LIMIT -> users.addLimits(line);
        }
      }
    } catch (IllegalArgumentException e) {
      throw TextFile.mistake(file, number, Printable.reason(e));
    }
    return users.accounts;
  }

  /** Whether a line of a file that {@link #parse} accepts is this user's. */
  public static boolean isLineOf(String user, String text) {
    return userOn(text).equals(Optional.of(user));
  }

  public static Optional<String> userOn(String text) {
    return split(text, 0).filter(line -> line.kind == Kind.USER).map(Line::name);
  }

  /** Like {@link #isLineOf}, for the line with the user's limits. */
  public static boolean isLimitOf(String user, String text) {
    return split(text, 0)
        .filter(line -> line.kind == Kind.LIMIT && line.name.equals(user))
        .isPresent();
  }

  public static String limitLineOf(String user, UserLimits limits) {
    checkName(user);
    return "limit " + user + " " + limits;
  }

  /** The roles on a user's line. */
  public static List<String> rolesOn(String text) {
    return split(text, 0).map(Line::list).orElse(List.of());
  }

  public static String lineOf(String user, List<String> roles, String secret) {
    checkName(user);
    roles.forEach(UsersFile::checkName);
    return "user " + user + " " + String.join(",", roles) + " " + secret;
  }

  private static Optional<Line> split(String text, int number) {
    String line = Printable.trim(text.replace('\u00a0', ' '));
    if (line.isEmpty() || line.startsWith("#")) {
      return Optional.empty();
    }
    Matcher limit = LIMIT.matcher(line);
    if (limit.matches()) {
      return Optional.of(new Line(number, Kind.LIMIT, limit.group(1), List.of(), limit.group(2)));
    }
    Matcher parts = LINE.matcher(line);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "a line must be \"role NAME RIGHTS PATTERN\", \"user NAME ROLES HASH\" or \"limit NAME LIMITS\"");
    }
    checkName(parts.group(2));
    return Optional.of(
        new Line(
            number,
            parts.group(1).equalsIgnoreCase("user") ? Kind.USER : Kind.ROLE,
            parts.group(2),
            List.of(COMMA.split(parts.group(3), -1)),
            parts.group(4)));
  }

  private static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a name must have 1 to 128 characters and no space, comma or colon, unlike "
              + Printable.quote(name));
    }
  }

  private void addGrants(Line line) {
    if (line.name.equals(MESSAGING) || line.name.equals(ADMIN)) {
      throw new IllegalArgumentException("the role " + line.name + " is built in");
    }
    Set<Grant> grants = roles.computeIfAbsent(line.name, name -> new HashSet<>());
    String pattern = patternOf(line.rest);
    line.list.forEach(right -> grants.add(new Grant(rightOf(right), pattern)));
  }

  /**
   * Reads a role's pattern. Spaces need quotes, since a space far more often starts a second
   * pattern or a comment than belongs to a name.
   */
  private static String patternOf(String text) {
    if (text.length() > 2 && text.startsWith("\"") && text.endsWith("\"")) {
      return text.substring(1, text.length() - 1);
    }
    if (text.matches(".*[\\s,'\"\\p{Pi}\\p{Pf}].*")) {
      throw new IllegalArgumentException(
          "a line takes one pattern and no comment. Put a name that has a space, comma or quote"
              + " between plain double quotes");
    }
    return text;
  }

  private static Right rightOf(String text) {
    return Stream.of(Right.values())
        .filter(right -> right.name().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "a right is send, consume, create or manage, not " + Printable.quote(text)));
  }

  private void addLimits(Line line) {
    UserAccount account = accounts.get(line.name);
    if (account == null) {
      throw unknown("user", line.name, accounts.keySet());
    }
    if (!account.limits().equals(UserLimits.NONE)) {
      throw new IllegalArgumentException(
          "the limits of " + account + " are here twice; put them on one line");
    }
    account.setLimits(UserLimits.parse(line.rest));
  }

  private static IllegalArgumentException unknown(String what, String name, Set<String> known) {
    return new IllegalArgumentException(
        "there is no "
            + what
            + " "
            + Printable.quote(name)
            + Spelling.nearest(name, known).map(near -> "; did you mean " + near + "?").orElse(""));
  }

  private void addUser(Line line) {
    Credential credential =
        line.rest.equalsIgnoreCase(CERTIFICATE) ? null : Credential.parse(line.rest);
    Set<Grant> grants = new HashSet<>();
    for (String role : line.list) {
      Set<Grant> granted = roles.get(role);
      if (granted == null) {
        throw unknown("role", role, roles.keySet());
      }
      grants.addAll(granted);
    }
    if (accounts.put(line.name, new UserAccount(line.name, credential, grants)) != null) {
      throw new IllegalArgumentException(
          "the user " + Printable.quote(line.name) + " is here twice");
    }
  }
}
