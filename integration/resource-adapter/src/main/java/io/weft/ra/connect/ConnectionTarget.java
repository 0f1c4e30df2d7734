package io.weft.ra.connect;

import io.weft.core.wait.Quietly;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import org.jspecify.annotations.Nullable;

/** Where to connect, and as whom. */
public record ConnectionTarget(WeftConnectionFactory factory, UserAndPassword login) {
  /** Opens a connection, which claims the client id unless that is null. */
  public XAConnection connect(@Nullable String clientId) throws JMSException {
    XAConnection connection = dial();
    try {
      if (clientId != null) {
        connection.setClientID(clientId);
      }
      return connection;
    } catch (JMSException e) {
      Quietly.close(connection);
      throw e;
    }
  }

  /**
   * Connects with the adapter's loader as the context class loader. Weft's threads inherit that
   * loader, and outlive the calling application.
   */
  private XAConnection dial() throws JMSException {
    Thread thread = Thread.currentThread();
    ClassLoader applications = thread.getContextClassLoader();
    thread.setContextClassLoader(StubLoader.INSTANCE);
    try {
      String user = login.user() == null ? factory.getUser() : login.user();
      return login.equals(UserAndPassword.NONE)
          ? factory.createXAConnection()
          : factory.createXAConnection(user, login.password());
    } finally {
      thread.setContextClassLoader(applications);
    }
  }
}
