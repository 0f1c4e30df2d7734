package io.weft.jms.pool;

import io.weft.client.Provider;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.session.JmsConnection;

/** A pooled link to the node, which successive {@link BorrowedConnection}s use. */
final class PooledLink {
  final Provider.Lender lender;
  final ClassFilter classes;

  /** Takes over a connection that has not been used. */
  PooledLink(JmsConnection owner) {
    lender = owner.provider().toLender();
    classes = owner.classFilter();
  }
}
