package io.weft.cli.migrate;

import io.weft.core.access.Right;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Translates Artemis's {@code security-settings} into roles. On Artemis only the narrowest match
 * counts, while Weft's rights add up. So a right that a narrower setting takes away again is
 * withheld altogether, and written as a comment.
 */
final class ArtemisSecurity {
  private static final Map<String, Right> RIGHTS =
      Map.of(
          "send",
          Right.SEND,
          "consume",
          Right.CONSUME,
          "createDurableQueue",
          Right.CREATE,
          "manage",
          Right.MANAGE);

  /** For each permission that Weft does not have, the one that includes it. */
  private static final Map<String, String> INCLUDED_IN =
      Map.of(
          "browse", "consume",
          "createAddress", "createDurableQueue",
          "createNonDurableQueue", "createDurableQueue",
          "deleteNonDurableQueue", "consume",
          "deleteDurableQueue", "manage",
          "deleteAddress", "manage",
          "view", "manage",
          "edit", "manage");

  private record Permit(String role, String type) {}

  /**
   * One {@code security-setting}.
   *
   * @param scope null if Weft cannot express it
   */
  private record Rule(@Nullable Scope scope, Set<Permit> permits, Element setting) {}

  private ArtemisSecurity() {}

  static void translate(Element core, ArtemisWildcards wildcards, UsersDraft users) {
    if (!core.flag("security-enabled", true)) {
      core.all("security-settings").forEach(Element::skip);
      return;
    }
    core.note(
        "Users are not in this file, so until you add them the node asks for no password. Use weft user add --roles, then uncomment users in %s."
            .formatted(Migration.CONFIG));
    List<Rule> rules = new ArrayList<>();
    for (Element setting : core.all("security-settings", "security-setting")) {
      Set<Permit> permits = new LinkedHashSet<>();
      for (Element permission : setting.all("permission")) {
        String type = permission.text("type").orElse("");
        permission.items("roles").forEach(role -> permits.add(new Permit(role, type)));
      }
      if (ArtemisWildcards.isInternal(setting)) {
        setting.reject(
            "Weft has no such address. Give the right manage to the roles that operate the node.");
        rules.add(new Rule(null, permits, setting));
      } else {
        rules.add(new Rule(wildcards.scopeOf(setting).orElse(null), permits, setting));
      }
    }
    // A file that could not be included may take any right away.
    core.all("security-settings", "include")
        .forEach(include -> rules.add(new Rule(null, Set.of(), include)));
    for (Rule rule : rules) {
      if (rule.scope != null) {
        carry(rule, rule.scope, rules, users);
      }
    }
  }

  private static void carry(Rule rule, Scope scope, List<Rule> rules, UsersDraft users) {
    Set<String> lost = new LinkedHashSet<>();
    for (Permit permit : rule.permits) {
      Right right = RIGHTS.get(permit.type);
      if (right != null) {
        Optional<Rule> narrower =
            rules.stream().filter(other -> takesAway(other, scope, permit)).findFirst();
        if (narrower.isEmpty()) {
          users.grant(permit.role, right, scope.pattern(), rule.setting);
        } else {
          users.withhold(permit.role, right, scope.pattern(), rule.setting);
          rule.setting.note(
              "The setting at %s takes some of these rights away for some names, which Weft cannot. They are comments in %s: grant them there, name by name if need be."
                  .formatted(narrower.get().setting.place(), Migration.USERS));
        }
      } else if (!rule.permits.contains(
          new Permit(permit.role, INCLUDED_IN.getOrDefault(permit.type, "")))) {
        lost.add(permit.type + " for " + permit.role);
      }
    }
    if (!lost.isEmpty()) {
      rule.setting.note(
          "Weft has no right as narrow as %s. Grant consume, create or manage if they are needed; temporary destinations are %s."
              .formatted(String.join(", ", lost), UsersDraft.TEMPORARY));
    }
  }

  private static boolean takesAway(Rule other, Scope scope, Permit permit) {
    if (other.permits.contains(permit)) {
      return false;
    }
    if (ArtemisWildcards.isInternal(other.setting) || permit.type.equals("manage")) {
      // Artemis asks for manage only at its management address.
      return permit.type.equals("manage")
          && other.setting.peek("match").contains("activemq.management");
    }
    return other.scope == null
        || (other.scope.overlaps(scope)
            && ArtemisWildcards.WIDEST_FIRST.compare(other.scope, scope) >= 0);
  }
}
