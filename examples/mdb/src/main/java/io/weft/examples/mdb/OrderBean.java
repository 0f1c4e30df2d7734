package io.weft.examples.mdb;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/**
 * Confirms each order. Taking the order and sending its confirmation commit together.
 *
 * <p>WildFly needs a destination's {@code className} and its {@code name} property; other servers
 * go by {@code interfaceName} and {@code destinationName}.
 */
@JMSConnectionFactoryDefinition(name = "java:global/jms/shop", resourceAdapter = "weft-ra")
@JMSDestinationDefinition(
    name = "java:global/jms/orders",
    resourceAdapter = "weft-ra",
    interfaceName = "jakarta.jms.Queue",
    className = "io.weft.ra.AdministeredQueue",
    destinationName = "orders",
    properties = "name=orders")
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = "java:global/jms/orders"),
      @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "4")
    })
public class OrderBean implements MessageListener {
  @Inject
  @JMSConnectionFactory("java:global/jms/shop")
  private JMSContext context;

  @Override
  public void onMessage(Message order) {
    try {
      String confirmation = "confirmed: " + order.getBody(String.class);
      context.createProducer().send(context.createQueue("confirmations"), confirmation);
    } catch (JMSException e) {
      // The server rolls back, and the order comes again.
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }
}
