package io.weft.core.selector;

import io.weft.core.message.MessageView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compiled message selector. Immutable: threads may share it, each with a view of its own. */
public final class MessageSelector {
  /** The most characters in a selector. */
  public static final int LONGEST = 1_000_000;

  /** The most parentheses, NOTs and signs that may enclose one another. */
  public static final int DEEPEST = 100;

  /** The most characters in a LIKE pattern. Matching takes at most this many steps a character. */
  public static final int LONGEST_PATTERN = 1024;

  /** The most keys that a selector has, however many things it tests. */
  public static final int MOST_KEYS = 4;

  /** Starts the stored text of a selector that has {@link ForeignIdentifiers}. It is no syntax. */
  private static final String FOREIGN_MARK = "foreign_identifiers:";

  private final String text;
  private final boolean hasForeignIdentifier;
  private final List<SelectorKey> keys;
  private final Expression condition;

  private MessageSelector(String text, boolean hasForeignIdentifier, Expression condition) {
    this.text = text;
    this.hasForeignIdentifier = hasForeignIdentifier;
    this.condition = condition;
    keys = List.copyOf(condition.keys());
  }

  /** Compiles a selector. Null or blank text means that there is none, and gives null. */
  public static @Nullable MessageSelector compile(@Nullable String text) throws SelectorException {
    return compile(text, false);
  }

  /**
   * Compiles a {@link #storedText}, or the selector of a durable subscription that may exist
   * already. A journal can hold one that compares unlike types, such as {@code TRUE = 5}, and that
   * comparison is false. It can also hold one in which {@code AMQPriority} or its like is a
   * property.
   */
  public static @Nullable MessageSelector compileStored(@Nullable String text)
      throws SelectorException {
    return text != null && text.startsWith(FOREIGN_MARK)
        ? compile(text.substring(FOREIGN_MARK.length()), false)
        : compile(text, true);
  }

  private static @Nullable MessageSelector compile(@Nullable String text, boolean isLenient)
      throws SelectorException {
    if (text == null || text.isBlank()) {
      return null;
    }
    if (text.length() > LONGEST) {
      throw new SelectorException(text, LONGEST, "it is longer than " + LONGEST + " characters");
    }
    Parser parser = new Parser(text, isLenient);
    Expression condition = parser.selector();
    return new MessageSelector(text, parser.hasForeignIdentifier(), condition);
  }

  /** The selector of what both select, each with the meaning that it has. Do not store it. */
  public MessageSelector and(MessageSelector other) {
    return new MessageSelector(
        "(" + text + ") AND (" + other.text + ")",
        hasForeignIdentifier || other.hasForeignIdentifier,
        Expressions.and(List.of(condition, other.condition)));
  }

  /**
   * Whether the selector is true of a message, rather than false or unknown.
   *
   * @param deliveryCount the value of JMSXDeliveryCount
   */
  public boolean matches(MessageView message, int deliveryCount) {
    return condition.evaluate(message, deliveryCount, 0).is(true);
  }

  /**
   * The keys that a message must match to be selected. Matching them all is necessary, but not
   * sufficient.
   */
  public List<SelectorKey> keys() {
    return keys;
  }

  /** True if the keys show that no message matches both selectors. False proves nothing. */
  public boolean excludes(MessageSelector other) {
    return keys.stream().anyMatch(key -> other.keys.stream().anyMatch(key::excludes));
  }

  public String text() {
    return text;
  }

  /** The text for a journal, from which {@link #compileStored} makes this selector again. */
  public String storedText() {
    return hasForeignIdentifier ? FOREIGN_MARK + text : text;
  }
}
