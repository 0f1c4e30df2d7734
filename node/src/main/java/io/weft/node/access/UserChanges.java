package io.weft.node.access;

import io.weft.core.access.Grant;
import io.weft.core.access.UserAccount;
import io.weft.node.audit.AuditEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Tells, for the audit log, how two versions of a users file differ. It shows no hash. */
final class UserChanges {
  private final List<AuditEvent> events = new ArrayList<>();

  private UserChanges() {}

  static List<AuditEvent> between(Map<String, UserAccount> before, Map<String, UserAccount> after) {
    UserChanges changes = new UserChanges();
    before.keySet().stream()
        .filter(name -> !after.containsKey(name))
        .sorted()
        .forEach(name -> changes.events.add(change("user removed", name)));
    new TreeMap<>(after)
        .forEach(
            (name, newer) -> {
              UserAccount old = before.get(name);
              if (old == null) {
                changes.events.add(change("user added", name));
              }
              changes.compare(
                  old == null ? new UserAccount(name, newer.credential(), Set.of()) : old, newer);
            });
    return changes.events;
  }

  private void compare(UserAccount old, UserAccount newer) {
    if (!old.hasSameSecret(newer)) {
      events.add(change("password changed", old.name()));
    }
    if (!old.limits().equals(newer.limits())) {
      events.add(change("limits changed", old.name()).with("limits", newer.limits()));
    }
    addRights("right revoked", old, newer);
    addRights("right granted", newer, old);
  }

  private void addRights(String what, UserAccount having, UserAccount lacking) {
    having.grants().stream()
        .filter(grant -> !lacking.grants().contains(grant))
        .sorted(Comparator.comparing(Grant::pattern).thenComparing(Grant::right))
        .forEach(
            grant ->
                events.add(
                    change(what, having.name())
                        .with("right", grant.right())
                        .with("pattern", grant.pattern())));
  }

  private static AuditEvent change(String what, String user) {
    return AuditEvent.of("users").with("change", what).with("name", user);
  }
}
