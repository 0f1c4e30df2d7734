package io.weft.core.selector;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes well-typed selectors, and properties for them, from few values so that they often meet. */
final class RandomSelectors {
  private final Random random;

  RandomSelectors(Random random) {
    this.random = random;
  }

  Map<String, Object> properties() {
    Map<String, Object> properties = new TreeMap<>();
    properties.put("b", (byte) random.nextInt(-3, 4));
    properties.put("h", (short) random.nextInt(-3, 4));
    properties.put("i", random.nextInt(-3, 4));
    properties.put("l", random.nextLong(-3, 4));
    properties.put("f", random.nextInt(-6, 7) / 2f);
    properties.put("d", random.nextInt(-6, 7) / 2d);
    properties.put("s", text("ab_%"));
    properties.put("t", text("ab"));
    properties.put("p", random.nextBoolean());
    return properties;
  }

  String condition(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 0 -> predicate();
      case 1 -> "NOT (" + condition(depth - 1) + ")";
      case 2 -> "(" + condition(depth - 1) + ")";
      default -> condition(depth - 1) + pick(" AND ", " or ") + condition(depth - 1);
    };
  }

  /** A condition that is likely to have keys. It compares unlike types too. */
  String equalities(int depth) {
    return switch (depth == 0 ? random.nextInt(4) : random.nextInt(10)) {
      case 0 ->
          pick("b", "h", "i", "l", "f", "d", "p") + " = " + pick("1", "-2", "3L", "1.5", "TRUE");
      case 1 -> pick("0", "1", "2f", "'a'", "FALSE") + " = " + pick("i", "f", "t", "p", "none");
      case 2 -> "t" + pick(" IN (", " NOT IN (") + quoted("ab") + ", " + quoted("ab") + ")";
      case 3 -> predicate();
      case 4 -> pick("(", "NOT (") + equalities(depth - 1) + ")";
      case 5 -> "(" + equalities(depth - 1) + ") = " + pick("TRUE", "FALSE");
      default -> equalities(depth - 1) + pick(" AND ", " OR ") + equalities(depth - 1);
    };
  }

  private String predicate() {
    String string = pick("s", "t", "none");
    String not = pick(" ", " NOT ");
    return switch (random.nextInt(9)) {
      case 0 -> string + pick(" = ", " <> ") + quoted("ab");
      case 1 -> string + not + "IN (" + quoted("ab") + ", " + quoted("ab") + ")";
      case 2 -> string + not + "LIKE " + quoted("ab_%%");
      case 3 -> string + not + "LIKE " + quoted("a_%!") + " ESCAPE '!'";
      case 4 -> pick("i", "s", "none") + " IS" + not + "NULL";
      case 5 -> pick("p", "none", "TRUE", "false", "p = TRUE", "p <> FALSE");
      case 6 -> operand() + not + "BETWEEN " + side(1) + " AND " + side(1);
      default -> operand() + pick(" = ", " <> ", " < ", " <= ", " > ", " >= ") + side(2);
    };
  }

  private String operand() {
    return random.nextInt(3) == 0 ? pick("none", "b", "h", "i", "l", "f", "d") : side(2);
  }

  /** Adding 0 leaves no byte, short or negative zero, which Artemis does not treat as Java does. */
  private String side(int depth) {
    return number(depth) + " + 0";
  }

  private String number(int depth) {
    return switch (depth == 0 ? random.nextInt(2) : random.nextInt(6)) {
      case 0 -> pick("b", "h", "i", "l", "f", "d");
      case 1 -> pick("0", "1", "2", "-1", "3L", "0x2", "02", "1.5", "2.", ".5", "2E0");
      case 2 -> pick("(", "-(") + side(depth - 1) + ")";
      case 3 -> number(depth - 1) + pick(" / 2.0", " % 2", " % 1.5");
      default -> number(depth - 1) + pick(" + ", " - ", " * ") + number(depth - 1);
    };
  }

  private String quoted(String alphabet) {
    return "'" + text(alphabet) + "'";
  }

  private String text(String alphabet) {
    return random
        .ints(random.nextInt(4), 0, alphabet.length())
        .mapToObj(index -> alphabet.substring(index, index + 1))
        .collect(Collectors.joining());
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
