package io.weft.jms;

import io.weft.client.Provider;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;

/** Gives a connection its public type, which the internal packages do not depend on. */
final class FactoryConnection extends JmsConnection implements WeftConnection {
  FactoryConnection(Provider provider, MessagingDomain domain) {
    super(provider, ClassFilter.from(provider.settings()), domain);
  }
}
