package io.weft.cli.migrate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the {@code match} of Artemis's settings, in the broker's own syntax for wildcards. */
final class ArtemisWildcards {
  /** The order in which Artemis lets matches override each other. */
  static final Comparator<Scope> WIDEST_FIRST =
      Comparator.comparing((Scope scope) -> !scope.pattern().contains("#"))
          .thenComparing(scope -> scope.pattern().contains("#") ? scope.pattern().length() : 0)
          .thenComparing(scope -> -scope.pattern().chars().filter(each -> each == '*').count())
          .thenComparing(scope -> scope.pattern().indexOf('*'));

  private final String delimiter;
  private final String anyWords;
  private final String oneWord;

  ArtemisWildcards(Element core) {
    Optional<Element> syntax = core.one("wildcard-addresses");
    delimiter = syntax.flatMap(each -> each.text("delimiter")).orElse(".");
    anyWords = syntax.flatMap(each -> each.text("any-words")).orElse("#");
    oneWord = syntax.flatMap(each -> each.text("single-word")).orElse("*");
    if (!List.of(delimiter, anyWords, oneWord).equals(List.of(".", "#", "*"))) {
      syntax
          .orElseThrow()
          .note(
              "Weft's wildcards are always * and #, between dots. Rewrite those that applications use.");
    }
  }

  /** Whether a setting is for the broker's own management or notifications. */
  static boolean isInternal(Element setting) {
    return setting.peek("match").matches("(jms\\.\\w+\\.)?activemq\\.(management|notifications).*");
  }

  /** What a setting matches. One that Weft cannot express is reported. */
  Optional<Scope> scopeOf(Element setting) {
    Optional<Scope> scope =
        setting.text("match").flatMap(this::pattern).map(pattern -> new Scope(null, pattern));
    if (scope.isEmpty()) {
      setting.reject(
          "Weft cannot express this match: it takes one name, in which a wildcard is a whole word between dots. Write it again for each name.");
    }
    return scope;
  }

  private Optional<String> pattern(String match) {
    List<String> words = new ArrayList<>();
    for (String word : match.split(Pattern.quote(delimiter), -1)) {
      if (word.equals(anyWords) || word.equals(oneWord)) {
        words.add(word.equals(anyWords) ? "#" : "*");
      } else if (Stream.of(anyWords, oneWord, "#", "*", ">", "::").anyMatch(word::contains)) {
        return Optional.empty();
      } else {
        words.add(word);
      }
    }
    boolean isName = !words.contains("#") && !words.contains("*");
    return delimiter.equals(".") || isName || words.equals(List.of("#"))
        ? Optional.of(String.join(delimiter, words))
        : Optional.empty();
  }
}
