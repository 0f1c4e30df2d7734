package io.weft.core.selector;

import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Scalar;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Makes the expressions of the selector language. A run of operators of one precedence is a single
 * expression with a loop, so only nesting uses up stack.
 */
final class Expressions {
  private static final Scalar TRUE = new Scalar().setBoolean(true);
  private static final Scalar FALSE = new Scalar().setBoolean(false);
  private static final Scalar UNKNOWN = new Scalar();
  private static final Scalar PERSISTENT = new Scalar().setText("PERSISTENT");
  private static final Scalar NON_PERSISTENT = new Scalar().setText("NON_PERSISTENT");
  private static final Comparator<CharSequence> TEXT_ORDER = CharSequence::compare;

  private record Constant(Scalar value) implements Expression {
    @Override
    public Scalar evaluate(MessageView message, int count, int free) {
      return value;
    }
  }

  /**
   * A header field, or else a property.
   *
   * @param isForeign whether it is one of the {@link ForeignIdentifiers}, and not a property of
   *     that name
   */
  record Identifier(String name, boolean isForeign, Expression reader) implements Expression {
    @Override
    public Scalar evaluate(MessageView message, int count, int free) {
      return reader.evaluate(message, count, free);
    }
  }

  private record Keyed(Expression condition, List<SelectorKey> keys) implements Expression {
    @Override
    public Scalar evaluate(MessageView message, int count, int free) {
      return condition.evaluate(message, count, free);
    }
  }

  private Expressions() {}

  static Expression constant(Scalar value) {
    return new Constant(value);
  }

  static Expression identifier(String name) {
    return new Identifier(
        name,
        false,
        switch (name) {
          case "JMSDeliveryMode" ->
              (message, count, free) -> message.isPersistent() ? PERSISTENT : NON_PERSISTENT;
          case "JMSPriority" ->
              (message, count, free) -> message.scalar(free).setInt(message.priority());
          case "JMSMessageID" -> (message, count, free) -> message.messageId(message.scalar(free));
          case "JMSTimestamp" ->
              (message, count, free) -> message.scalar(free).setLong(message.timestamp());
          case "JMSExpiration" ->
              (message, count, free) -> message.scalar(free).setLong(message.expiration());
          case "JMSCorrelationID" ->
              (message, count, free) -> message.correlationId(message.scalar(free));
          case "JMSType" -> (message, count, free) -> message.type(message.scalar(free));
          case PropertyNames.DELIVERY_COUNT ->
              (message, count, free) -> message.scalar(free).setInt(count);
          default -> (message, count, free) -> message.property(name, message.scalar(free));
        });
  }

  private static Scalar truth(boolean holds) {
    return holds ? TRUE : FALSE;
  }

  private static Expression keyed(Expression condition, List<SelectorKey> keys) {
    return keys.isEmpty() ? condition : new Keyed(condition, keys);
  }

  static Expression and(List<Expression> operands) {
    return keyed(
        junction(operands, false),
        operands.stream()
            .flatMap(operand -> operand.keys().stream())
            .limit(MessageSelector.MOST_KEYS)
            .toList());
  }

  static Expression or(List<Expression> operands) {
    return keyed(junction(operands, true), SelectorKey.ofAny(operands));
  }

  /** One operand with the deciding value settles the result; failing that, one unknown does. */
  private static Expression junction(List<Expression> operands, boolean deciding) {
    Expression[] all = operands.toArray(new Expression[0]);
    return (message, count, free) -> {
      boolean unknown = false;
      for (Expression operand : all) {
        Scalar value = operand.evaluate(message, count, free);
        if (value.is(deciding)) {
          return truth(deciding);
        }
        unknown |= !value.is(!deciding);
      }
      return unknown ? UNKNOWN : truth(!deciding);
    };
  }

  static Expression not(Expression operand) {
    return (message, count, free) -> {
      Scalar value = operand.evaluate(message, count, free);
      return value.kind() == Scalar.Kind.BOOLEAN ? truth(value.is(false)) : UNKNOWN;
    };
  }

  static Expression isNull(Expression operand) {
    return (message, count, free) -> truth(operand.evaluate(message, count, free).isNull());
  }

  static Expression compare(Expression left, Comparison comparison, Expression right) {
    Expression test =
        (message, count, free) -> {
          Scalar first = left.evaluate(message, count, free);
          Scalar second = right.evaluate(message, count, free + 1);
          return first.isNull() || second.isNull()
              ? UNKNOWN
              : truth(comparison.holds(first, second));
        };
    return comparison == Comparison.EQUAL ? keyed(test, keysOfEquality(left, right)) : test;
  }

  private static List<SelectorKey> keysOfEquality(Expression left, Expression right) {
    if (right instanceof Constant constant) {
      return SelectorKey.of(left, IntStream.of(SelectorKey.tagOf(constant.value())));
    }
    return left instanceof Constant ? keysOfEquality(right, left) : List.of();
  }

  static Expression in(Expression operand, List<String> members, boolean negated) {
    CharSequence[] sorted = members.stream().sorted().toArray(CharSequence[]::new);
    Expression test =
        testString(operand, text -> Arrays.binarySearch(sorted, text, TEXT_ORDER) >= 0, negated);
    return negated
        ? test
        : keyed(test, SelectorKey.of(operand, members.stream().mapToInt(SelectorKey::tagOf)));
  }

  /**
   * IN and LIKE, with or without NOT: unknown of null, and false of anything else that is not a
   * string.
   */
  static Expression testString(Expression operand, Predicate<CharSequence> test, boolean negated) {
    return (message, count, free) -> {
      Scalar value = operand.evaluate(message, count, free);
      return value.isNull()
          ? UNKNOWN
          : truth(value.kind() == Scalar.Kind.TEXT && test.test(value.text()) != negated);
    };
  }

  /** Operands with an operator between each two, applied from the left. */
  static Expression calculate(List<Expression> operands, List<Arithmetic> operators) {
    Expression[] values = operands.toArray(new Expression[0]);
    Arithmetic[] steps = operators.toArray(new Arithmetic[0]);
    return (message, count, free) -> {
      Scalar result = values[0].evaluate(message, count, free);
      for (int i = 0; i < steps.length; i++) {
        Scalar next = values[i + 1].evaluate(message, count, free + 1);
        if (!result.isNumber() || !next.isNumber()) {
          return UNKNOWN;
        }
        result = steps[i].apply(result, next, message.scalar(free));
      }
      return result;
    };
  }

  /** A unary plus or minus, which promotes its operand just as multiplying by an int does. */
  static Expression signed(Expression operand, boolean negative) {
    return calculate(
        List.of(operand, constant(new Scalar().setInt(negative ? -1 : 1))),
        List.of(Arithmetic.TIMES));
  }
}
