package io.weft.cli.migrate;

import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.node.access.UsersFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The users file, as it is being made. */
final class UsersDraft {
  static final String TEMPORARY = "temporary:#";

  private record Grant(String role, String pattern, boolean isWithheld) {}

  private final Map<Grant, Set<Right>> grants = new LinkedHashMap<>();
  private final Map<String, String> users = new LinkedHashMap<>();

  /** Gives a role a right, or reports at {@code from} why not. */
  void grant(String role, Right right, String pattern, Element from) {
    add(new Grant(ownName(role), pattern, false), right, from);
    if (!ownName(role).equals(role)) {
      from.note(
          "Weft has a built-in role %s, so this one is named %s.".formatted(role, ownName(role)));
    }
  }

  /** Writes a right as a comment, for the operator to decide on. */
  void withhold(String role, Right right, String pattern, Element from) {
    add(new Grant(ownName(role), pattern, true), right, from);
  }

  private void add(Grant grant, Right right, Element from) {
    try {
      Setting.require(
          grant.role.matches("[^\\s\\p{C}]+") && grant.pattern.matches("\\P{C}+"),
          "the role "
              + Printable.quote(grant.role)
              + " has a space, or it or its pattern a control character");
      UsersFile.parse(Path.of(""), List.of(line(grant, Set.of(right))));
      grants.computeIfAbsent(grant, key -> EnumSet.noneOf(Right.class)).add(right);
    } catch (IOException | IllegalArgumentException e) {
      from.note(Lines.refusal(e));
    }
  }

  private static String ownName(String role) {
    return role.equals("admin") || role.equals(UsersFile.MESSAGING) ? role + "-migrated" : role;
  }

  private static String line(Grant grant, Set<Right> rights) {
    return "role %s %s %s"
        .formatted(
            grant.role,
            rights.stream()
                .map(right -> right.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(",")),
            grant.pattern.matches("[\\w.:*#/-]+") ? grant.pattern : '"' + grant.pattern + '"');
  }

  /** Adds a user with those of the roles that have been granted something. */
  void addUser(String name, String password, List<String> roles, Element from) {
    Set<String> granted =
        grants.keySet().stream()
            .filter(each -> !each.isWithheld)
            .map(Grant::role)
            .collect(Collectors.toSet());
    List<String> own = roles.stream().map(UsersDraft::ownName).filter(granted::contains).toList();
    if (own.isEmpty()) {
      from.note("None of its groups has a right that was carried over. Add it with weft user add.");
    } else {
      add(name, password, own, from);
    }
  }

  /** Adds a user who may send, consume and create everywhere. */
  void addUnrestrictedUser(String name, String password, Element from) {
    add(name, password, List.of(UsersFile.MESSAGING), from);
  }

  private void add(String name, String password, List<String> roles, Element from) {
    try {
      String hash = Credential.of(password, Credential.ITERATIONS).text();
      if (users.put(name, UsersFile.lineOf(name, roles, hash)) != null) {
        from.note("This user is given twice, and only this entry is carried over.");
      }
    } catch (IllegalArgumentException e) {
      from.note(Lines.refusal(e));
    }
  }

  boolean hasUsers() {
    return !users.isEmpty();
  }

  List<String> finish() {
    List<String> lines = new ArrayList<>();
    grants.forEach(
        (grant, rights) -> lines.add((grant.isWithheld ? "# " : "") + line(grant, rights)));
    lines.addAll(users.values());
    return lines;
  }
}
