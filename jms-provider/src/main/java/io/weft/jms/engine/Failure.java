package io.weft.jms.engine;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.jms.error.Errors;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import org.jspecify.annotations.Nullable;

/**
 * Why something failed. Each call that it fails gets an exception, and a stack trace, of its own.
 */
public record Failure(@Nullable ErrorCode code, String reason, @Nullable Throwable cause) {
  static Failure of(Reply.Failed failed) {
    return new Failure(failed.code(), failed.reason(), null);
  }

  public JMSException toException() {
    JMSException exception =
        code == null
            ? new JMSException(reason)
            : switch (code) {
              case INVALID_DESTINATION -> new InvalidDestinationException(reason);
              case INVALID_SELECTOR -> new InvalidSelectorException(reason);
              case INVALID_CLIENT_ID -> new InvalidClientIDException(reason);
              case ILLEGAL_STATE -> new jakarta.jms.IllegalStateException(reason);
              case LIMIT -> new ResourceAllocationException(reason);
              case ROLLED_BACK, DISK_FULL -> new TransactionRolledBackException(reason);
              case FORBIDDEN -> new JMSSecurityException(reason);
              case LINK_LOST, UNSUPPORTED, UNKNOWN -> new JMSException(reason);
            };
    return cause == null ? exception : Errors.causedBy(exception, cause);
  }
}
