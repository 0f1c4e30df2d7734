package io.weft.cli.migrate;

import io.weft.core.access.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Translates Classic's users and rights. As in Weft, the rights of all matching entries add up. */
final class ClassicSecurity {
  /** The group that Classic takes every user to be in. */
  private static final String EVERYONE = "*";

  private ClassicSecurity() {}

  static void translate(Element broker, UsersDraft users) {
    List<Element> plugins = broker.all("plugins", "authorizationPlugin");
    for (Element map : broker.all("plugins", "authorizationPlugin", "map", "authorizationMap")) {
      for (Element entry : map.all("authorizationEntries", "authorizationEntry")) {
        ClassicNames.scopesOf(entry)
            .forEach(scope -> carryRights(entry, scope.toString(), scope.isTopic(), users));
      }
      List<Element> temporary =
          map.all("tempDestinationAuthorizationEntry", "tempDestinationAuthorizationEntry");
      temporary.forEach(entry -> carryRights(entry, UsersDraft.TEMPORARY, false, users));
      map.note(
          "To read the queue of a virtual topic, a user needs consume on that topic too, and create to be its first reader.");
      if (temporary.isEmpty()) {
        Stream.of(Right.SEND, Right.CONSUME, Right.CREATE)
            .forEach(right -> users.grant(EVERYONE, right, UsersDraft.TEMPORARY, map));
        map.note("The role * stands for all users. Give it to each user that you add.");
      }
    }
    // A plugin of the operator's own may restrict users in any way.
    boolean isRestricted =
        !plugins.isEmpty()
            || broker.all("plugins").stream()
                .flatMap(each -> each.children().stream())
                .anyMatch(plugin -> !plugin.name().endsWith("Plugin"));
    broker
        .all("plugins", "simpleAuthenticationPlugin")
        .forEach(
            plugin ->
                plugin.note(
                    "No user gets the right manage, which weft stat, purge and move need. Add an operator with weft user add and the role admin."));
    broker
        .all("plugins", "simpleAuthenticationPlugin", "users", "authenticationUser")
        .forEach(user -> carryUser(user, isRestricted, users));
  }

  private static void carryRights(
      Element entry, String pattern, boolean isTopic, UsersDraft users) {
    entry.items("write").forEach(group -> users.grant(group, Right.SEND, pattern, entry));
    for (String group : entry.items("read")) {
      users.grant(group, Right.CONSUME, pattern, entry);
      if (isTopic) {
        // On Classic, whoever reads a topic may subscribe durably.
        users.grant(group, Right.CREATE, pattern, entry);
      }
    }
    entry.items("admin").forEach(group -> users.grant(group, Right.CREATE, pattern, entry));
  }

  private static void carryUser(Element user, boolean isRestricted, UsersDraft users) {
    Optional<String> name = user.text("username");
    Optional<String> password = user.text("password").filter(text -> !text.startsWith("ENC("));
    List<String> groups = new ArrayList<>(user.items("groups"));
    groups.add(EVERYONE);
    if (name.isEmpty() || password.isEmpty()) {
      user.note("Its name or password cannot be read. Add it with weft user add.");
    } else if (isRestricted) {
      users.addUser(name.get(), password.get(), groups, user);
    } else {
      users.addUnrestrictedUser(name.get(), password.get(), user);
    }
  }
}
