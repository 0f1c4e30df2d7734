package io.weft.core.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Classes and packages, separated by commas. A class stands for its nested classes too, and a
 * package for its subpackages. Immutable.
 *
 * <p>An entry that could match no class is refused, since on a deny list it would deny nothing.
 */
public final class ClassList {
  /**
   * On an allow list, the classes that are allowed when there is no list. No package can have this
   * name.
   */
  public static final String DEFAULT = "default";

  private static final String ALL = "*";
  private static final String NONE = "-";
  private static final String WORD =
      "\\p{javaJavaIdentifierStart}[\\p{javaJavaIdentifierPart}&&\\P{javaIdentifierIgnorable}]*";
  private static final Pattern NAME =
      Pattern.compile("(" + WORD + "(?:\\." + WORD + ")*?)(?:[.$]\\*{0,2})?");

  private final List<String> prefixes = new ArrayList<>();
  private final boolean hasDefault;

  private ClassList(String text, boolean mayHaveDefault) {
    List<String> entries =
        Pattern.compile(",")
            .splitAsStream(text)
            .map(String::strip)
            .filter(each -> !each.isEmpty())
            .toList();
    hasDefault = mayHaveDefault && (entries.isEmpty() || entries.contains(DEFAULT));
    for (String entry : entries) {
      if (!entry.equals(NONE) && !(mayHaveDefault && entry.equals(DEFAULT))) {
        prefixes.add(entry.equals(ALL) ? "" : prefixOf(entry));
      }
    }
  }

  /**
   * Reads an allow list. An empty one means {@link #DEFAULT}.
   *
   * @throws IllegalArgumentException with what the text must be
   */
  public static ClassList allowing(String text) {
    return new ClassList(text, true);
  }

  /**
   * Reads a deny list.
   *
   * @throws IllegalArgumentException with what the text must be
   */
  public static ClassList denying(String text) {
    return new ClassList(text, false);
  }

  private static String prefixOf(String entry) {
    Matcher name = NAME.matcher(entry);
    if (!name.matches() || entry.equals(DEFAULT) || entry.endsWith(".class")) {
      throw new IllegalArgumentException(
          "classes and packages with commas between them, such as com.example.Order,com.example.model");
    }
    return dotted(name.group(1).replaceFirst("\\$$", ""));
  }

  /** Source code writes Outer.Inner where the JVM writes Outer$Inner. */
  private static String dotted(String name) {
    return name.replace('$', '.') + ".";
  }

  /** Whether an entry other than {@link #DEFAULT} stands for this class. */
  public boolean covers(String className) {
    return !prefixes.isEmpty() && prefixes.stream().anyMatch(dotted(className)::startsWith);
  }

  public boolean hasDefault() {
    return hasDefault;
  }

  /** Whether it {@link #covers} no class. */
  public boolean isEmpty() {
    return prefixes.isEmpty();
  }
}
