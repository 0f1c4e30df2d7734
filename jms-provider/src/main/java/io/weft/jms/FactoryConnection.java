package io.weft.jms;

import io.weft.jms.client.Client;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.MessagingDomain;
import jakarta.jms.JMSException;

/** Gives a connection its public type, which the internal packages do not depend on. */
final class FactoryConnection extends JmsConnection implements WeftConnection {
  FactoryConnection(Client client, MessagingDomain domain) throws JMSException {
    super(client, domain);
  }
}
