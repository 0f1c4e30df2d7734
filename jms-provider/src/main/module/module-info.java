/**
 * The one module that an application requires. The node and the transports are found as services.
 * Its internal packages are exported too, since frameworks call its objects by reflection, and
 * Weft's integrations may be on the class path.
 */
module io.weft.jms {
  requires transitive jakarta.messaging;
  requires transitive java.naming;
  requires transitive java.transaction.xa;
  requires io.weft.client;
  requires io.weft.core;
  requires org.apache.commons.pool2;

  exports io.weft.jms;
  exports io.weft.jms.congestion;
  exports io.weft.jms.context;
  exports io.weft.jms.destination;
  exports io.weft.jms.error;
  exports io.weft.jms.jndi;
  exports io.weft.jms.message;
  exports io.weft.jms.pool;
  exports io.weft.jms.session;
  exports io.weft.jms.spi;
}
