package io.weft.jms.context;

import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/**
 * Calls the classic API, and converts its checked exceptions to the simplified API's unchecked
 * ones.
 */
final class Unchecked {
  interface Call<T extends @Nullable Object> {
    T call() throws JMSException;
  }

  interface Action {
    void run() throws JMSException;
  }

  private Unchecked() {}

  static <T extends @Nullable Object> T get(Call<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  static void run(Action action) {
    try {
      action.run();
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }
}
