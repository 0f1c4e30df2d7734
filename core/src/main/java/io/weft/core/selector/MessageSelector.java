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

  private final String text;
  private final List<SelectorKey> keys;
  private final Expression condition;

  private MessageSelector(String text, Expression condition) {
    this.text = text;
    this.condition = condition;
    keys = List.copyOf(condition.keys());
  }

  /** Compiles a selector. Null or blank text means that there is none, and gives null. */
  public static @Nullable MessageSelector compile(@Nullable String text) throws SelectorException {
    return compile(text, false);
  }

  /**
   * Compiles the selector of a durable subscription that may exist already. A journal can hold one
   * that compares unlike types, such as {@code TRUE = 5}, and that comparison is false.
   */
  public static @Nullable MessageSelector compileStored(@Nullable String text)
      throws SelectorException {
    return compile(text, true);
  }

  private static @Nullable MessageSelector compile(@Nullable String text, boolean allowsUnlikeTypes)
      throws SelectorException {
    if (text == null || text.isBlank()) {
      return null;
    }
    if (text.length() > LONGEST) {
      throw new SelectorException(text, LONGEST, "it is longer than " + LONGEST + " characters");
    }
    return new MessageSelector(text, new Parser(text, allowsUnlikeTypes).selector());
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

  public String text() {
    return text;
  }
}
