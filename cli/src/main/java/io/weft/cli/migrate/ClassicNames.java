package io.weft.cli.migrate;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.settings.Printable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads the names and wildcards of ActiveMQ Classic. */
final class ClassicNames {
  /** An entry of one of Classic's maps, for one of the names that it has. */
  record Rule(Scope scope, Element entry) {}

  private ClassicNames() {}

  /**
   * What an entry's {@code queue} and {@code topic} stand for. An entry for nothing is reported.
   */
  static List<Scope> scopesOf(Element entry) {
    List<Scope> scopes = new ArrayList<>(scopes(entry, "queue", Address.Kind.QUEUE));
    scopes.addAll(scopes(entry, "topic", Address.Kind.TOPIC));
    if (entry.peek("topic").startsWith("ActiveMQ.Advisory") && scopes.size() == 1) {
      entry.skip();
      return List.of();
    }
    if (scopes.isEmpty()) {
      entry.reject(
          "It names no lasting queue or topic that can be read, so it is left out. Temporary destinations have only the node's own settings.");
    }
    return scopes;
  }

  /** What a {@code queue} or {@code topic} element stands for. */
  static List<Scope> destinations(Element parent) {
    List<Scope> scopes = new ArrayList<>();
    parent
        .all("queue")
        .forEach(each -> scopes.addAll(scopes(each, nameKey(each), Address.Kind.QUEUE)));
    parent
        .all("topic")
        .forEach(each -> scopes.addAll(scopes(each, nameKey(each), Address.Kind.TOPIC)));
    return scopes;
  }

  private static String nameKey(Element destination) {
    return destination.peek("physicalName").isEmpty() ? "name" : "physicalName";
  }

  /** What the names between commas in one attribute stand for. */
  static List<Scope> scopes(Element owner, String key, Address.Kind kind) {
    List<Scope> scopes = new ArrayList<>();
    for (String item : owner.items(key)) {
      String name = item.replaceFirst("^(queue|topic)://", "");
      String pattern = name.replaceFirst("(^|\\.)>(\\..*)?$", "$1#");
      if (name.contains("#")) {
        owner.note(
            Printable.quote(name) + " is left out, since # is a wildcard in Weft. Rename it.");
      } else if (name.equals(item)) {
        scopes.add(new Scope(kind, pattern));
      } else {
        scopes.add(item.startsWith("queue") ? Scope.queue(pattern) : Scope.topic(pattern));
      }
    }
    return scopes;
  }

  /**
   * Orders the entries of a map so that the one that Classic chooses for a destination is the last
   * that matches: the narrowest, or else the first by name.
   */
  static List<Rule> bestLast(List<Element> entries) {
    List<Rule> rules = new ArrayList<>();
    entries.forEach(entry -> scopesOf(entry).forEach(scope -> rules.add(new Rule(scope, entry))));
    Map<Rule, Long> depth = new HashMap<>();
    for (Rule rule : rules) {
      depth.put(rule, rules.stream().filter(other -> other.scope.covers(rule.scope)).count());
      for (Rule other : rules.subList(0, rules.indexOf(rule))) {
        if (isTie(rule.scope, other.scope)) {
          rule.entry.note(
              "The entry at %s matches some of the same names, and Classic takes only one of the two. Check that the later section is the one you want."
                  .formatted(other.entry.place()));
        }
      }
    }
    rules.sort(
        Comparator.comparing((Rule rule) -> depth.getOrDefault(rule, 0L))
            .thenComparing(
                rule -> rule.scope.pattern().replace('#', '>'), Comparator.reverseOrder()));
    return rules;
  }

  /** Whether Classic takes neither scope for the narrower. */
  private static boolean isTie(Scope one, Scope other) {
    return one.crosses(other)
        || (one.overlaps(other) && isTakenToCover(one, other) == isTakenToCover(other, one));
  }

  /**
   * Classic matches one pattern against the other as if that were a name. So to it {@code a.*}
   * covers {@code a.>}, and {@code a.>} covers {@code *.>}.
   */
  private static boolean isTakenToCover(Scope one, Scope other) {
    List<String> words = List.of(one.pattern().split("\\.", -1));
    List<String> others = List.of(other.pattern().split("\\.", -1));
    return one.pattern().endsWith("#")
        ? others.size() >= words.size() - 1
            && IntStream.range(0, words.size() - 1)
                .allMatch(
                    i ->
                        words.get(i).equals(others.get(i))
                            || words.get(i).equals("*")
                            || others.get(i).equals("*"))
        : new Wildcard(one.pattern()).matches(other.pattern());
  }
}
