package io.weft.core.message;

import java.util.Arrays;

/** A pattern over names made of words and dots: {@code *} is one word, {@code #} any number. */
public final class Wildcard {
  private final String[] words;

  public Wildcard(String pattern) {
    words = split(pattern);
  }

  public static boolean isPattern(String name) {
    return Arrays.stream(split(name)).anyMatch(word -> word.equals("*") || word.equals("#"));
  }

  private static String[] split(String name) {
    return name.split("\\.", -1);
  }

  public boolean matches(String name) {
    return matches(split(name), false);
  }

  /**
   * Whether this pattern matches a name or, given another pattern, every name that the other
   * matches.
   */
  public boolean covers(String nameOrPattern) {
    return matches(split(nameOrPattern), true);
  }

  private static boolean matchesWord(String word, String given, boolean givenIsPattern) {
    return word.equals(given) || (word.equals("*") && !(givenIsPattern && given.equals("#")));
  }

  /**
   * Backtracks only to the latest {@code #}, so the time is at worst the product of the lengths.
   */
  private boolean matches(String[] given, boolean givenIsPattern) {
    int at = 0;
    int afterHash = -1;
    int hashEnd = 0;
    for (int next = 0; next < given.length; ) {
      if (at < words.length && words[at].equals("#")) {
        afterHash = ++at;
        hashEnd = next;
      } else if (at < words.length && matchesWord(words[at], given[next], givenIsPattern)) {
        at++;
        next++;
      } else if (afterHash >= 0) {
        at = afterHash;
        next = ++hashEnd;
      } else {
        return false;
      }
    }
    return Arrays.stream(words, at, words.length).allMatch("#"::equals);
  }
}
