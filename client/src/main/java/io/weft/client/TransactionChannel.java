package io.weft.client;

import java.util.function.Function;
import javax.transaction.xa.XAResource;

/** Ends one session's local transactions, and gives it a part in global ones. */
public interface TransactionChannel {
  /**
   * The outcome is accurate even if the link is lost meanwhile, or else it is said to be unknown.
   */
  void commit() throws ClientException;

  void rollback() throws ClientException;

  /** {@code asCause} makes the cause of an {@code XAException} from the failure behind it. */
  XAResource xaResource(Function<ClientException, Exception> asCause);

  /**
   * Lets the session work again after a manager has rolled back its branch from another thread. For
   * a container that has told the application itself. Any thread may call.
   */
  void clearAbort();
}
