package io.weft.core.selector;

import io.weft.core.message.Scalar;

/** The arithmetic operators, which give what Java's do. */
enum Arithmetic {
  PLUS("+"),
  MINUS("-"),
  TIMES("*"),
  DIVIDE("/"),
  REMAINDER("%");

  final String symbol;

  Arithmetic(String symbol) {
    this.symbol = symbol;
  }

  /** Sets a scalar, which may be either operand, to the result: null where Java would throw. */
  Scalar apply(Scalar left, Scalar right, Scalar into) {
    Scalar.Kind type = Promotion.of(left, right);
    if (type == Scalar.Kind.DOUBLE) {
      return into.setDouble(approximate(left.asDouble(), right.asDouble()));
    }
    if (type == Scalar.Kind.FLOAT) {
      // A double is wide enough that rounding twice gives the same float as rounding once.
      return into.setFloat((float) approximate(left.asFloat(), right.asFloat()));
    }
    if ((this == DIVIDE || this == REMAINDER) && right.asLong() == 0) {
      return into.setNull();
    }
    long result = exact(left.asLong(), right.asLong());
    return type == Scalar.Kind.INT ? into.setInt((int) result) : into.setLong(result);
  }

  private long exact(long left, long right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
      case REMAINDER -> left % right;
    };
  }

  private double approximate(double left, double right) {
    return switch (this) {
      case PLUS -> left + right;
      case MINUS -> left - right;
      case TIMES -> left * right;
      case DIVIDE -> left / right;
      case REMAINDER -> left % right;
    };
  }
}
