package io.weft.jms.pool;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The pool's key: the factory's settings and the borrower's login. A link is lent only to borrowers
 * that agree on all of it.
 *
 * @param settings the factory's URL and options, among them its own user and password
 * @param named whether the borrower gave a user and password, even null ones
 */
record PoolKey(
    Reference settings, boolean named, @Nullable String user, @Nullable String password) {
  Connection connect(WeftConnectionFactory factory) throws JMSException {
    return named ? factory.createConnection(user, password) : factory.createConnection();
  }

  /** Leaves out all that may hold a password. */
  @Override
  public String toString() {
    return "the login of " + (named ? user : "the factory");
  }
}
