package io.weft.core.selector;

import io.weft.core.message.MessageView;
import org.jspecify.annotations.Nullable;

/** A compiled part of a selector. */
@FunctionalInterface
interface Expression {
  /** A string or a boxed primitive, or null for SQL's unknown. Never throws. */
  @Nullable Object evaluate(MessageView message, int deliveryCount);
}
