package io.weft.core.selector;

import io.weft.core.message.MessageView;
import io.weft.core.message.Scalar;
import java.util.List;

/** A compiled part of a selector. */
@FunctionalInterface
interface Expression {
  /**
   * The value, which is null for SQL's unknown, and which the caller must not change. Never throws,
   * and allocates nothing unless it reads a destination.
   *
   * @param free the index of the first of the view's scratch scalars that it may overwrite, and so
   *     return
   */
  Scalar evaluate(MessageView message, int deliveryCount, int free);

  /** The keys that a message must match for this expression to be true. */
  default List<SelectorKey> keys() {
    return List.of();
  }
}
