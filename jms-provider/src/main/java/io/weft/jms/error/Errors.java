package io.weft.jms.error;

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
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Links exceptions to their causes, and turns checked ones into their unchecked equivalents. */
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
