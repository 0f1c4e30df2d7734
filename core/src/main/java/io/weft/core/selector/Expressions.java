package io.weft.core.selector;

import io.weft.core.message.PropertyNames;
import java.util.List;
import java.util.function.Predicate;

/**
 * Makes the expressions of the selector language. A run of operators of one precedence is a single
 * expression with a loop, so only nesting uses up stack.
 */
final class Expressions {
  private Expressions() {}

  static Expression constant(Object value) {
    return (message, count) -> value;
  }

  /** A header field, or else a property. */
  static Expression identifier(String name) {
    return switch (name) {
      case "JMSDeliveryMode" ->
          (message, count) -> message.isPersistent() ? "PERSISTENT" : "NON_PERSISTENT";
      case "JMSPriority" -> (message, count) -> message.priority();
      case "JMSMessageID" -> (message, count) -> message.messageId();
      case "JMSTimestamp" -> (message, count) -> message.timestamp();
      case "JMSExpiration" -> (message, count) -> message.expiration();
      case "JMSCorrelationID" -> (message, count) -> message.correlationId();
      case "JMSType" -> (message, count) -> message.type();
      case PropertyNames.DELIVERY_COUNT -> (message, count) -> count;
      default -> (message, count) -> message.property(name);
    };
  }

  static Expression and(List<Expression> operands) {
    return junction(operands, false);
  }

  static Expression or(List<Expression> operands) {
    return junction(operands, true);
  }

  /** One operand with the deciding value settles the result; failing that, one unknown does. */
  private static Expression junction(List<Expression> operands, boolean deciding) {
    Expression[] all = operands.toArray(new Expression[0]);
    return (message, count) -> {
      boolean unknown = false;
      for (Expression operand : all) {
        if (!(operand.evaluate(message, count) instanceof Boolean value)) {
          unknown = true;
        } else if (value == deciding) {
          return deciding;
        }
      }
      return unknown ? null : !deciding;
    };
  }

  static Expression not(Expression operand) {
    return (message, count) ->
        operand.evaluate(message, count) instanceof Boolean value ? !value : null;
  }

  static Expression isNull(Expression operand) {
    return (message, count) -> operand.evaluate(message, count) == null;
  }

  static Expression compare(Expression left, Comparison comparison, Expression right) {
    return (message, count) -> {
      Object first = left.evaluate(message, count);
      Object second = right.evaluate(message, count);
      return (first == null || second == null) ? null : comparison.holds(first, second);
    };
  }

  /** IN and LIKE: unknown of null, and false of anything else that is not a string. */
  static Expression testString(Expression operand, Predicate<String> test) {
    return (message, count) -> {
      Object value = operand.evaluate(message, count);
      if (value instanceof String text) {
        return test.test(text);
      }
      return value == null ? null : false;
    };
  }

  /** Operands with an operator between each two, applied from the left. */
  static Expression calculate(List<Expression> operands, List<Arithmetic> operators) {
    Expression[] values = operands.toArray(new Expression[0]);
    Arithmetic[] steps = operators.toArray(new Arithmetic[0]);
    return (message, count) -> {
      Object result = values[0].evaluate(message, count);
      for (int i = 0; i < steps.length; i++) {
        if (!(result instanceof Number left
            && values[i + 1].evaluate(message, count) instanceof Number right)) {
          return null;
        }
        result = steps[i].apply(left, right);
      }
      return result;
    };
  }

  /** A unary plus or minus, which promotes its operand just as multiplying by an int does. */
  static Expression signed(Expression operand, boolean negative) {
    return calculate(List.of(operand, constant(negative ? -1 : 1)), List.of(Arithmetic.TIMES));
  }
}
