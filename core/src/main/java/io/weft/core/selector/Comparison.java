package io.weft.core.selector;

import io.weft.core.message.Scalar;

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

  boolean holds(Scalar left, Scalar right) {
    if (left.isNumber() && right.isNumber()) {
      return switch (Promotion.of(left, right)) {
        case FLOAT -> orders(left.asFloat(), right.asFloat());
        case DOUBLE -> orders(left.asDouble(), right.asDouble());
        default -> orders(Long.compare(left.asLong(), right.asLong()), 0);
      };
    }
    if (needsNumbers() || left.kind() != right.kind()) {
      return false;
    }
    boolean isSame =
        left.kind() == Scalar.Kind.TEXT
            ? CharSequence.compare(left.text(), right.text()) == 0
            : left.is(true) == right.is(true);
    return isSame == (this == EQUAL);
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
