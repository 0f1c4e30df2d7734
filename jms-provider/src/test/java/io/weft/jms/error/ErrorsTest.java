package io.weft.jms.error;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "IllegalState",
        "InvalidClientID",
        "InvalidDestination",
        "InvalidSelector",
        "JMS",
        "JMSSecurity",
        "MessageFormat",
        "MessageNotWriteable",
        "ResourceAllocation",
        "TransactionInProgress",
        "TransactionRolledBack"
      })
  void aCheckedExceptionBecomesItsUncheckedTwin(String name) throws Exception {
    JMSException checked =
        (JMSException)
            Class.forName("jakarta.jms." + name + "Exception")
                .getConstructor(String.class, String.class)
                .newInstance("why", "code");

    assertThat(Errors.unchecked(checked))
        .isExactlyInstanceOf(Class.forName("jakarta.jms." + name + "RuntimeException"))
        .hasMessage("why")
        .hasCause(checked)
        .hasFieldOrPropertyWithValue("errorCode", "code");
  }

  @Test
  void aCauseIsAlsoTheLinkedException() {
    IOException cause = new IOException();
    JMSException exception = Errors.causedBy(new JMSException("why"), cause);

    assertThat(exception.getCause()).isSameAs(cause).isSameAs(exception.getLinkedException());
  }
}
