package io.weft.core.selector;

import org.jspecify.annotations.Nullable;

/** The arithmetic operators, which give what Java's do. */
enum Arithmetic {
  PLUS("+"),
  MINUS("-"),
  TIMES("*"),
  DIVIDE("/");

  final String symbol;

  Arithmetic(String symbol) {
    this.symbol = symbol;
  }

  /** The result, or null (unknown) where Java would throw. */
  @Nullable Number apply(Number left, Number right) {
    Promotion type = Promotion.of(left, right);
    if (type == Promotion.DOUBLE) {
      return approximate(left.doubleValue(), right.doubleValue());
    }
    if (type == Promotion.FLOAT) {
      // A double is wide enough that rounding twice gives the same float as rounding once.
      return (float) approximate(left.floatValue(), right.floatValue());
    }
    if (this == DIVIDE && right.longValue() == 0) {
      return null;
    }
    long result = exact(left.longValue(), right.longValue());
    if (type == Promotion.INT) {
      return (int) result;
    }
    return result;
  }

  private long exact(long left, long right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
    };
  }

  private double approximate(double left, double right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
    };
  }
}
