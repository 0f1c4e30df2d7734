package io.weft.cli.migrate;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An element or attribute of the other broker's file, or an option of a URL in it, with what has
 * become of it. Looking one up by name marks it as read, so a translator must carry over or report
 * each that it looks up.
 */
final class Element {
  /** Spring's and Artemis's placeholders, and Spring's expressions. */
  private static final Pattern UNRESOLVED = Pattern.compile("[$#]\\{([^}:]*)[^}]*}");

  private static final List<String> IDENTIFIERS =
      List.of("name", "match", "queue", "topic", "physicalName", "username", "class", "resource");
  private static final Setting<Long> SIZE = Setting.size("size", "0", 0, 1L << 50, "");

  enum State {
    UNREAD,
    /** Its children each have a state of their own. */
    READ,
    /** It is tuning or boilerplate, with all its children. */
    SKIPPED,
    /** Its notes say why neither it nor its children are carried over. */
    REJECTED
  }

  private final String name;
  private final Path file;
  private final int line;
  private final List<Element> children = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private String text = "";
  private State state = State.UNREAD;
  private boolean isTextTaken;

  Element(String name, Path file, int line) {
    this.name = name;
    this.file = file;
    this.line = line;
  }

  void add(Element child) {
    children.add(child);
  }

  /** Adds an attribute or an option. */
  Element add(String key, String value) {
    Element child = new Element(key, file, line);
    child.text = value;
    add(child);
    return child;
  }

  void setText(String text) {
    this.text = text;
  }

  String name() {
    return name;
  }

  boolean isPassword() {
    return name.toLowerCase(Locale.ROOT).contains("password");
  }

  Path file() {
    return file;
  }

  /** The text, in which placeholders may be left. */
  String raw() {
    return text;
  }

  /** The raw text, for a caller that carries it over. */
  String takeText() {
    isTextTaken = true;
    return text;
  }

  /** Whether it has text that no translator has asked for. */
  boolean hasTextLeft() {
    return !isTextTaken && !text.isEmpty();
  }

  State state() {
    return state;
  }

  Set<String> notes() {
    return Collections.unmodifiableSet(notes);
  }

  /** All children, without marking any as read. */
  List<Element> children() {
    return Collections.unmodifiableList(children);
  }

  /** A child's raw text, without marking it as read. It is empty if there is no such child. */
  String peek(String key) {
    return named(key).map(Element::raw).findFirst().orElse("");
  }

  private Stream<Element> named(String key) {
    return children.stream().filter(child -> child.name.equals(key));
  }

  /** Where it is, as in {@code broker.xml:12}. */
  String place() {
    return file.getFileName() + ":" + line;
  }

  /** Its name, and the attribute that tells it from its like. It never has a password. */
  String label() {
    return IDENTIFIERS.stream()
        .map(this::peek)
        .filter(value -> !value.isEmpty() && !name.equals("core"))
        .findFirst()
        .map(value -> name + " " + Printable.quote(value))
        .orElse(name);
  }

  Element read() {
    state = state == State.UNREAD ? State.READ : state;
    return this;
  }

  void skip() {
    state = State.SKIPPED;
  }

  /** Reports a difference, or something that the operator must do. */
  void note(String sentence) {
    notes.add(sentence);
  }

  void reject(String sentence) {
    note(sentence);
    state = State.REJECTED;
  }

  /** The descendants at the end of a path of names. */
  List<Element> all(String... path) {
    List<Element> found = List.of(this);
    for (String key : path) {
      found = found.stream().flatMap(each -> each.named(key)).map(Element::read).toList();
    }
    return found;
  }

  /** The last descendant at the end of a path of names. Any others are reported. */
  Optional<Element> one(String... path) {
    List<Element> found = all(path);
    for (int i = 0; i < found.size() - 1; i++) {
      found.get(i).reject("It is given again further on, and only the last one is carried over.");
    }
    return found.stream().reduce((earlier, later) -> later);
  }

  /**
   * The text. It is absent if it is empty, or if a placeholder is left in it, which is reported.
   */
  Optional<String> value() {
    Matcher placeholder = UNRESOLVED.matcher(takeText());
    if (!placeholder.find()) {
      return Optional.of(text).filter(value -> !value.isEmpty());
    }
    // What looks like a placeholder within a password may be part of it.
    String key = isPassword() && !placeholder.group().equals(text) ? "NAME" : placeholder.group(1);
    reject("Its placeholder has no value, so it is left out. Run again with -D " + key + "=VALUE.");
    return Optional.empty();
  }

  Optional<String> text(String key) {
    return one(key).flatMap(Element::value);
  }

  /** A child's items between commas. */
  List<String> items(String key) {
    return text(key).map(Printable::items).orElse(List.of());
  }

  boolean flag(String key, boolean byDefault) {
    return one(key).flatMap(Element::asFlag).orElse(byDefault);
  }

  Optional<Long> number(String key) {
    return one(key).flatMap(Element::asNumber);
  }

  Optional<Long> size(String key) {
    return one(key).flatMap(Element::asSize);
  }

  Optional<Boolean> asFlag() {
    return matching("(?i)true|false", "true or false").map(Boolean::valueOf);
  }

  Optional<Long> asNumber() {
    return matching("-?\\d{1,18}", "a whole number").map(Long::valueOf);
  }

  /** A number of bytes, which is 0 for no limit. */
  Optional<Long> asSize() {
    try {
      return value().map(size -> size.equals("-1") ? 0 : SIZE.parse(size.replace(" ", "")));
    } catch (IllegalArgumentException e) {
      reject("It is not a size such as 65536 or 64mb, so it is left out.");
      return Optional.empty();
    }
  }

  /** The value, if it has this form. Another value is reported. */
  Optional<String> matching(String form, String expected) {
    Optional<String> value = value();
    if (value.isPresent() && !value.get().matches(form)) {
      reject("It is not " + expected + ", so it is left out.");
      return Optional.empty();
    }
    return value;
  }
}
