package io.weft.core.selector;

/** The comparison operators. Each is false of two values that it cannot compare. */
enum Comparison {
  EQUAL("="),
  UNEQUAL("<>"),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">=");

  final String symbol;

  Comparison(String symbol) {
    this.symbol = symbol;
  }

  boolean needsNumbers() {
    return this != EQUAL && this != UNEQUAL;
  }

  boolean holds(Object left, Object right) {
    if (left instanceof Number first && right instanceof Number second) {
      return switch (Promotion.of(first, second)) {
        case INT, LONG -> orders(Long.compare(first.longValue(), second.longValue()), 0);
        case FLOAT -> orders(first.floatValue(), second.floatValue());
        case DOUBLE -> orders(first.doubleValue(), second.doubleValue());
      };
    }
    return !needsNumbers()
        && left.getClass() == right.getClass()
        && left.equals(right) == (this == EQUAL);
  }

  private boolean orders(double left, double right) {
    return switch (this) {
      case EQUAL -> left == right;
      case UNEQUAL -> left != right;
      case LESS -> left < right;
      case AT_MOST -> left <= right;
      case GREATER -> left > right;
      case AT_LEAST -> left >= right;
    };
  }
}
