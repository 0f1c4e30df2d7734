package io.weft.core.selector;

import io.weft.core.message.PropertyNames;
import io.weft.core.settings.Printable;
import java.util.List;

/** Splits a selector into tokens, and keeps one of them as the current token. */
final class Lexer {
  enum Kind {
    IDENTIFIER,
    STRING,
    NUMBER,
    /** An operator, a bracket, a comma or a reserved word. */
    SYMBOL,
    END
  }

  private static final String WHITE_SPACE = " \t\f\r\n";
  private static final List<String> SYMBOLS =
      List.of("<>", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "(", ")", ",");

  private final String text;
  private Kind kind = Kind.END;
  private String value = "";
  private int start;
  private int end;

  Lexer(String text) throws SelectorException {
    this.text = text;
    skipPrefixes();
    advance();
  }

  /** Passes over the prefixes of Artemis and Classic that ask for what Weft does anyway. */
  private void skipPrefixes() throws SelectorException {
    for (String prefix : List.of("no_convert_string_expressions:", "no_hyphenated_props:")) {
      end += text.startsWith(prefix, end) ? prefix.length() : 0;
    }
    if (text.startsWith("convert_string_expressions:", end)) {
      throw problem(
          end,
          "Weft does not have convert_string_expressions:, and never converts a string to compare it. Send the property as a number or a boolean");
    }
    if (text.startsWith("hyphenated_props:", end)) {
      throw problem(
          end,
          "Weft does not have Artemis's hyphenated_props:, so a hyphen is always a minus. Give the property a name without one");
    }
  }

  boolean at(Kind wanted) {
    return kind == wanted;
  }

  boolean at(String symbol) {
    return kind == Kind.SYMBOL && value.equalsIgnoreCase(symbol);
  }

  /** The index of the current token's first character. */
  int position() {
    return start;
  }

  /** Passes over the current token if it is this symbol. */
  boolean accept(String symbol) throws SelectorException {
    boolean found = at(symbol);
    if (found) {
      advance();
    }
    return found;
  }

  void expect(String symbol) throws SelectorException {
    if (!accept(symbol)) {
      throw expected(symbol);
    }
  }

  /** Passes over a token of this kind, and returns its text; a string's has no quotes. */
  String take(Kind wanted, String description) throws SelectorException {
    if (kind != wanted) {
      throw expected(description);
    }
    String taken = value;
    advance();
    return taken;
  }

  SelectorException expected(String description) {
    String found = kind == Kind.END ? "the end" : Printable.quote(text.substring(start, end));
    return problem(start, "expected " + description + " but found " + found);
  }

  SelectorException problem(int position, String problem) {
    return new SelectorException(text, position, problem);
  }

  private void advance() throws SelectorException {
    start = end;
    while (start < text.length() && WHITE_SPACE.indexOf(text.charAt(start)) >= 0) {
      start++;
    }
    int wordEnd = PropertyNames.wordEnd(text, start);
    if (start == text.length()) {
      found(Kind.END, start);
    } else if (wordEnd > start) {
      boolean reserved = PropertyNames.isReserved(text.substring(start, wordEnd));
      found(reserved ? Kind.SYMBOL : Kind.IDENTIFIER, wordEnd);
    } else if (text.charAt(start) == '\'') {
      string();
    } else if (isDigit(start) || (text.charAt(start) == '.' && isDigit(start + 1))) {
      found(Kind.NUMBER, NumberLiterals.end(text, start));
    } else {
      symbol();
    }
  }

  private boolean isDigit(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }

  private void string() throws SelectorException {
    int quote = text.indexOf('\'', start + 1);
    while (quote >= 0 && text.startsWith("''", quote)) {
      quote = text.indexOf('\'', quote + 2);
    }
    if (quote < 0) {
      throw problem(start, "this string has no closing quote");
    }
    kind = Kind.STRING;
    end = quote + 1;
    value = text.substring(start + 1, quote).replace("''", "'");
  }

  private void symbol() throws SelectorException {
    for (String symbol : SYMBOLS) {
      if (text.startsWith(symbol, start)) {
        found(Kind.SYMBOL, start + symbol.length());
        return;
      }
    }
    String stray = Character.toString(text.codePointAt(start));
    throw problem(start, Printable.quote(stray) + " has no meaning in a selector");
  }

  private void found(Kind foundKind, int foundEnd) {
    kind = foundKind;
    end = foundEnd;
    value = text.substring(start, end);
  }
}
