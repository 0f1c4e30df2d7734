package io.weft.it.servers.ear;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** The EAR's EJB module. It answers each delivery, and rolls the first one back. */
@JMSDestinationDefinition(
    name = "java:app/jms/invoices",
    resourceAdapter = "weft-ra",
    interfaceName = "jakarta.jms.Queue",
    className = "io.weft.ra.AdministeredQueue",
    destinationName = "invoices",
    properties = "name=invoices")
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = "java:app/jms/invoices"),
      @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "1")
    })
public class InvoiceBean implements MessageListener {
  @Resource(lookup = "java:/jms/WeftConnectionFactory")
  private ConnectionFactory factory;

  @Resource private MessageDrivenContext container;

  @Override
  public void onMessage(Message message) {
    try (JMSContext context = factory.createContext()) {
      int delivery = message.getIntProperty("JMSXDeliveryCount");
      String answer = message.getBody(Invoice.class).item() + " at delivery " + delivery;
      context.createProducer().send(context.createQueue("invoiced"), answer);
      if (delivery == 1) {
        container.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
