package io.weft.core.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that a mistyped one was meant to be. */
public final class Spelling {
  private Spelling() {}

  /** The closest of the names, if at most two letters differ; one, in a short name. */
  public static Optional<String> nearest(String typed, Collection<String> names) {
    return names.stream()
        .filter(each -> distance(typed, each) <= (each.length() > 8 ? 2 : 1))
        .min(Comparator.comparingInt(each -> distance(typed, each)));
  }

  /** How many letters must be added, dropped or changed, case aside. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int changed = diagonal + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(changed, 1 + Math.min(row[j], diagonal));
      }
    }
    return row[to.length()];
  }
}
