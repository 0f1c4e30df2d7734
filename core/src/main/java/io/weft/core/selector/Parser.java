package io.weft.core.selector;

import io.weft.core.message.Scalar;
import io.weft.core.settings.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Parses a selector by recursive descent, and rejects expressions whose types are wrong for every
 * message.
 *
 * <pre>
 * or        = and {OR and}
 * and       = not {AND not}
 * not       = NOT not | predicate
 * predicate = sum [comparison sum | [NOT] BETWEEN sum AND sum]
 *           | identifier (IS [NOT] NULL | [NOT] IN (strings) | [NOT] LIKE string [ESCAPE string])
 * sum       = product {(+ | -) product}
 * product   = signed {(* | / | %) signed}
 * signed    = (+ | -) signed | literal | identifier | (or)
 * </pre>
 */
final class Parser {
  private static final List<Arithmetic> SUM_OPERATORS = List.of(Arithmetic.PLUS, Arithmetic.MINUS);
  private static final List<Arithmetic> PRODUCT_OPERATORS =
      List.of(Arithmetic.TIMES, Arithmetic.DIVIDE, Arithmetic.REMAINDER);
  private static final List<String> BODY_OPERATORS = List.of("XPATH", "XQUERY");
  private static final List<String> CLASSIC_FUNCTIONS =
      List.of("REGEX", "INLIST", "MAKELIST", "REPLACE", "SPLIT");

  /** What is known of a term before there is a message. An identifier can have any type. */
  private enum Type {
    CONDITION("a condition"),
    NUMBER("a number"),
    STRING("a string"),
    IDENTIFIER("an identifier");

    private final String description;

    Type(String description) {
      this.description = description;
    }
  }

  private record Term(Expression expression, Type type, int position) {}

  private interface Rule {
    Term parse() throws SelectorException;
  }

  private final Lexer tokens;
  private final boolean isLenient;
  private boolean hasForeignIdentifier;
  private int depth;

  /**
   * Starts at the first token.
   *
   * @param isLenient whether unlike types may be compared, and {@link ForeignIdentifiers} name
   *     properties
   */
  Parser(String text, boolean isLenient) throws SelectorException {
    this.isLenient = isLenient;
    tokens = new Lexer(text);
  }

  /** Whether what has been parsed would mean something else to a lenient parser. */
  boolean hasForeignIdentifier() {
    return hasForeignIdentifier;
  }

  Expression selector() throws SelectorException {
    Term whole = or();
    if (!tokens.at(Lexer.Kind.END)) {
      throw tokens.expected("an operator or the end");
    }
    return as(Type.CONDITION, whole);
  }

  private Term or() throws SelectorException {
    return junction("OR", this::and, Expressions::or);
  }

  private Term and() throws SelectorException {
    return junction("AND", this::not, Expressions::and);
  }

  private Term junction(String word, Rule operand, Function<List<Expression>, Expression> join)
      throws SelectorException {
    Term first = operand.parse();
    if (!tokens.at(word)) {
      return first;
    }
    List<Expression> operands = new ArrayList<>(List.of(as(Type.CONDITION, first)));
    while (tokens.accept(word)) {
      operands.add(as(Type.CONDITION, operand.parse()));
    }
    return new Term(join.apply(operands), Type.CONDITION, first.position());
  }

  private Term not() throws SelectorException {
    int position = tokens.position();
    if (!tokens.accept("NOT")) {
      return predicate();
    }
    Expression operand = as(Type.CONDITION, nested(this::not));
    return new Term(Expressions.not(operand), Type.CONDITION, position);
  }

  private Term predicate() throws SelectorException {
    Term subject = sum();
    Expression test = test(subject);
    return test == null ? subject : new Term(test, Type.CONDITION, subject.position());
  }

  private @Nullable Expression test(Term subject) throws SelectorException {
    for (Comparison comparison : Comparison.values()) {
      if (tokens.accept(comparison.symbol)) {
        return comparison.needsNumbers()
            ? Expressions.compare(as(Type.NUMBER, subject), comparison, as(Type.NUMBER, sum()))
            : Expressions.compare(subject.expression(), comparison, comparedWith(subject, sum()));
      }
    }
    if (tokens.accept("IS")) {
      boolean negated = tokens.accept("NOT");
      tokens.expect("NULL");
      Expression isNull = Expressions.isNull(as(Type.IDENTIFIER, subject));
      return negated ? Expressions.not(isNull) : isNull;
    }
    boolean negated = tokens.accept("NOT");
    if (tokens.accept("BETWEEN")) {
      return between(as(Type.NUMBER, subject), negated);
    }
    if (tokens.accept("IN")) {
      return Expressions.in(as(Type.IDENTIFIER, subject), list(), negated);
    }
    if (tokens.accept("LIKE")) {
      return Expressions.testString(as(Type.IDENTIFIER, subject), pattern(), negated);
    }
    if (negated) {
      throw tokens.expected("BETWEEN, IN or LIKE");
    }
    return null;
  }

  /** The right side of = or {@code <>}, which must be able to have the type of the left. */
  private Expression comparedWith(Term left, Term right) throws SelectorException {
    return isLenient || left.type() == Type.IDENTIFIER
        ? right.expression()
        : as(left.type(), right);
  }

  /** NOT BETWEEN is not the negation of BETWEEN: both are false of a string. */
  private Expression between(Expression subject, boolean negated) throws SelectorException {
    Expression low = as(Type.NUMBER, sum());
    tokens.expect("AND");
    Expression high = as(Type.NUMBER, sum());
    List<Expression> bounds =
        List.of(
            Expressions.compare(subject, negated ? Comparison.LESS : Comparison.AT_LEAST, low),
            Expressions.compare(subject, negated ? Comparison.GREATER : Comparison.AT_MOST, high));
    return negated ? Expressions.or(bounds) : Expressions.and(bounds);
  }

  private List<String> list() throws SelectorException {
    List<String> members = new ArrayList<>();
    tokens.expect("(");
    do {
      members.add(string());
    } while (tokens.accept(","));
    tokens.expect(")");
    return members;
  }

  private Predicate<CharSequence> pattern() throws SelectorException {
    int position = tokens.position();
    String pattern = string();
    if (pattern.length() > MessageSelector.LONGEST_PATTERN) {
      throw tokens.problem(
          position,
          "a pattern may have at most " + MessageSelector.LONGEST_PATTERN + " characters");
    }
    return new LikePattern(pattern, tokens.accept("ESCAPE") ? escape() : LikePattern.NO_ESCAPE)
        ::matches;
  }

  private int escape() throws SelectorException {
    int position = tokens.position();
    String escape = string();
    if (escape.codePointCount(0, escape.length()) != 1) {
      throw tokens.problem(position, "ESCAPE takes exactly one character");
    }
    return escape.codePointAt(0);
  }

  private String string() throws SelectorException {
    return tokens.take(Lexer.Kind.STRING, "a string in single quotes");
  }

  private Term sum() throws SelectorException {
    return calculation(this::product, SUM_OPERATORS);
  }

  private Term product() throws SelectorException {
    return calculation(this::signed, PRODUCT_OPERATORS);
  }

  private Term calculation(Rule operand, List<Arithmetic> choices) throws SelectorException {
    Term first = operand.parse();
    Arithmetic operator = operatorAmong(choices);
    if (operator == null) {
      return first;
    }
    List<Expression> operands = new ArrayList<>(List.of(as(Type.NUMBER, first)));
    List<Arithmetic> operators = new ArrayList<>();
    for (; operator != null; operator = operatorAmong(choices)) {
      tokens.expect(operator.symbol);
      operators.add(operator);
      operands.add(as(Type.NUMBER, operand.parse()));
    }
    return new Term(Expressions.calculate(operands, operators), Type.NUMBER, first.position());
  }

  private @Nullable Arithmetic operatorAmong(List<Arithmetic> choices) {
    for (Arithmetic operator : choices) {
      if (tokens.at(operator.symbol)) {
        return operator;
      }
    }
    return null;
  }

  private Term signed() throws SelectorException {
    int position = tokens.position();
    boolean negative = tokens.accept("-");
    boolean hasSign = negative || tokens.accept("+");
    if (tokens.at(Lexer.Kind.NUMBER)) {
      return new Term(Expressions.constant(number(negative)), Type.NUMBER, position);
    }
    if (!hasSign) {
      return primary();
    }
    Expression operand = as(Type.NUMBER, nested(this::signed));
    return new Term(Expressions.signed(operand, negative), Type.NUMBER, position);
  }

  private Scalar number(boolean negative) throws SelectorException {
    int position = tokens.position();
    String literal = tokens.take(Lexer.Kind.NUMBER, "a number");
    try {
      return NumberLiterals.parse(literal, negative);
    } catch (NumberFormatException e) {
      throw tokens.problem(position, Printable.quote(literal) + " is not a valid long or double");
    }
  }

  private Term primary() throws SelectorException {
    int position = tokens.position();
    if (tokens.accept("(")) {
      Term inner = nested(this::or);
      tokens.expect(")");
      return inner;
    }
    boolean truth = tokens.accept("TRUE");
    if (truth || tokens.accept("FALSE")) {
      return new Term(
          Expressions.constant(new Scalar().setBoolean(truth)), Type.CONDITION, position);
    }
    if (tokens.at(Lexer.Kind.STRING)) {
      return new Term(Expressions.constant(new Scalar().setText(string())), Type.STRING, position);
    }
    if (tokens.at("NULL")) {
      throw tokens.problem(position, "NULL is not a value; write IS NULL or IS NOT NULL");
    }
    String name = tokens.take(Lexer.Kind.IDENTIFIER, "an identifier or a value");
    refuseExtension(name.toUpperCase(Locale.ROOT), position);
    return new Term(identifier(name, position), Type.IDENTIFIER, position);
  }

  /** Refuses a word that other brokers read as an operator or a function, if it is used as one. */
  private void refuseExtension(String word, int position) throws SelectorException {
    if (tokens.at(Lexer.Kind.STRING) && BODY_OPERATORS.contains(word)) {
      throw tokens.problem(
          position,
          word
              + " reads the body, and Weft's selectors read only headers and properties. Have the sender put the value in a property");
    }
    if (tokens.at("(") && CLASSIC_FUNCTIONS.contains(word)) {
      throw tokens.problem(
          position, "Weft does not have ActiveMQ Classic's function " + word + ". Use LIKE or IN");
    }
  }

  private Expression identifier(String name, int position) throws SelectorException {
    if (isLenient) {
      return Expressions.identifier(name);
    }
    String refusal = ForeignIdentifiers.refusalOf(name);
    if (refusal != null) {
      throw tokens.problem(position, refusal);
    }
    Expression reader = ForeignIdentifiers.readerOf(name);
    if (reader == null) {
      return Expressions.identifier(name);
    }
    hasForeignIdentifier = true;
    return new Expressions.Identifier(name, true, reader);
  }

  private Term nested(Rule rule) throws SelectorException {
    if (++depth > MessageSelector.DEEPEST) {
      throw tokens.problem(
          tokens.position(), "it is nested more than " + MessageSelector.DEEPEST + " deep");
    }
    Term term = rule.parse();
    depth--;
    return term;
  }

  private Expression as(Type wanted, Term term) throws SelectorException {
    if (term.type() != wanted && term.type() != Type.IDENTIFIER) {
      throw tokens.problem(
          term.position(),
          "expected " + wanted.description + " but found " + term.type().description);
    }
    return term.expression();
  }
}
