package io.weft.jms;

import io.weft.jms.client.Client;
import io.weft.jms.session.Domain;
import io.weft.jms.session.JmsConnection;
import jakarta.jms.JMSException;

/** Gives a connection its public type, which the internal packages do not depend on. */
final class FactoryConnection extends JmsConnection implements WeftConnection {
  FactoryConnection(Client client, Domain domain) throws JMSException {
    super(client, domain);
  }
}
