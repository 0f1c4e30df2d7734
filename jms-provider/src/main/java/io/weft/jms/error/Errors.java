package io.weft.jms.error;

import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Makes the API's exceptions from a provider's, and the unchecked ones from the checked. */
public final class Errors {
  private static final List<Twin> TWINS =
      List.of(
          new Twin(jakarta.jms.IllegalStateException.class, IllegalStateRuntimeException::new),
          new Twin(InvalidClientIDException.class, InvalidClientIDRuntimeException::new),
          new Twin(InvalidDestinationException.class, InvalidDestinationRuntimeException::new),
          new Twin(InvalidSelectorException.class, InvalidSelectorRuntimeException::new),
          new Twin(JMSSecurityException.class, JMSSecurityRuntimeException::new),
          new Twin(MessageFormatException.class, MessageFormatRuntimeException::new),
          new Twin(MessageNotWriteableException.class, MessageNotWriteableRuntimeException::new),
          new Twin(ResourceAllocationException.class, ResourceAllocationRuntimeException::new),
          new Twin(
              TransactionInProgressException.class, TransactionInProgressRuntimeException::new),
          new Twin(
              TransactionRolledBackException.class, TransactionRolledBackRuntimeException::new));

  private interface Factory {
    JMSRuntimeException create(
        @Nullable String message, @Nullable String errorCode, Throwable cause);
  }

  private record Twin(Class<? extends JMSException> checked, Factory unchecked) {}

  private Errors() {}

  /** The exception of the Jakarta Messaging API that stands for a provider's. */
  public static JMSException toJms(ClientException failure) {
    String reason = Objects.requireNonNull(failure.getMessage());
    ErrorCode code = failure.code();
    JMSException exception =
        code == null
            ? new JMSException(reason)
            : switch (code) {
              case INVALID_DESTINATION, NAMES_QUEUE -> new InvalidDestinationException(reason);
              case INVALID_SELECTOR -> new InvalidSelectorException(reason);
              case INVALID_CLIENT_ID -> new InvalidClientIDException(reason);
              case ILLEGAL_STATE -> new jakarta.jms.IllegalStateException(reason);
              case LIMIT -> new ResourceAllocationException(reason);
              case ROLLED_BACK, DISK_FULL -> new TransactionRolledBackException(reason);
              case FORBIDDEN -> new JMSSecurityException(reason);
              case LINK_LOST, UNSUPPORTED, UNKNOWN, ELSEWHERE, UNAVAILABLE ->
                  new JMSException(reason);
            };
    Throwable cause = failure.getCause();
    if (cause == null) {
      return exception;
    }
    return causedBy(exception, cause instanceof ClientException inner ? toJms(inner) : cause);
  }

  /** A call on a provider that has a result. */
  public interface Query<T> {
    T get() throws ClientException;
  }

  /** A call on a provider that has none. */
  public interface Command {
    void run() throws ClientException;
  }

  /** Makes a call, and throws its failure as {@link #toJms} has it. */
  public static <T> T get(Query<T> query) throws JMSException {
    try {
      return query.get();
    } catch (ClientException e) {
      throw toJms(e);
    }
  }

  /** Like {@link #get}, for a call without a result. */
  public static void run(Command command) throws JMSException {
    try {
      command.run();
    } catch (ClientException e) {
      throw toJms(e);
    }
  }

  /** What the simplified API throws in place of this exception, which becomes the cause. */
  public static JMSRuntimeException unchecked(JMSException checked) {
    for (Twin twin : TWINS) {
      if (twin.checked().isInstance(checked)) {
        return twin.unchecked().create(checked.getMessage(), checked.getErrorCode(), checked);
      }
    }
    return new JMSRuntimeException(checked.getMessage(), checked.getErrorCode(), checked);
  }

  /** Sets both the cause and the linked exception, since applications look at either. */
  public static <E extends JMSException> E causedBy(E exception, Throwable cause) {
    exception.initCause(cause);
    exception.setLinkedException(
        cause instanceof Exception linked ? linked : new ExecutionException(cause));
    return exception;
  }
}
