package io.weft.core.selector;

/** The type in which Java calculates with two numbers, or compares them. */
enum Promotion {
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  static Promotion of(Number left, Number right) {
    if (left instanceof Double || right instanceof Double) {
      return DOUBLE;
    }
    if (left instanceof Float || right instanceof Float) {
      return FLOAT;
    }
    return left instanceof Long || right instanceof Long ? LONG : INT;
  }
}
