package io.weft.core.selector;

import io.weft.core.message.Scalar;

/** The type in which Java calculates with two numbers, or compares them. */
final class Promotion {
  private Promotion() {}

  static Scalar.Kind of(Scalar left, Scalar right) {
    return left.kind().compareTo(right.kind()) > 0 ? left.kind() : right.kind();
  }
}
