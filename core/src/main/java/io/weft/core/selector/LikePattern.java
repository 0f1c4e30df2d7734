package io.weft.core.selector;

/** The pattern of a LIKE. Matching takes at most (pattern length × text length) steps. */
final class LikePattern {
  static final int NO_ESCAPE = -1;

  private static final int ANY_ONE = -2;
  private static final int ANY_RUN = -3;
  private static final int END = -4;

  /** Code points and wildcards, and then {@link #END}. */
  private final int[] elements;

  LikePattern(String pattern, int escape) {
    int[] source = pattern.codePoints().toArray();
    int[] compiled = new int[source.length + 1];
    int size = 0;
    int next = 0;
    while (next < source.length) {
      int each = source[next++];
      int following = next < source.length ? source[next] : END;
      if (each == escape && (following == '_' || following == '%' || following == escape)) {
        compiled[size++] = following;
        next++;
      } else {
        compiled[size++] = each == '_' ? ANY_ONE : each == '%' ? ANY_RUN : each;
      }
    }
    compiled[size] = END;
    elements = compiled;
  }

  /** Only the latest % is ever retried: it can take whatever an earlier one would have. */
  boolean matches(CharSequence text) {
    int element = 0;
    int position = 0;
    int afterRun = -1;
    int runEnd = 0;
    while (position < text.length()) {
      int each = Character.codePointAt(text, position);
      if (elements[element] == ANY_RUN) {
        afterRun = ++element;
        runEnd = position;
        if (elements[element] == END) {
          return true;
        }
      } else if (elements[element] == each || elements[element] == ANY_ONE) {
        element++;
        position += Character.charCount(each);
      } else if (afterRun >= 0) {
        element = afterRun;
        runEnd += Character.charCount(Character.codePointAt(text, runEnd));
        position = runEnd;
      } else {
        return false;
      }
    }
    while (elements[element] == ANY_RUN) {
      element++;
    }
    return elements[element] == END;
  }
}
