package io.weft.it.javax.app;

import javax.annotation.Resource;
import javax.ejb.ActivationConfigProperty;
import javax.ejb.MessageDriven;
import javax.ejb.MessageDrivenContext;
import javax.jms.ConnectionFactory;
import javax.jms.JMSConnectionFactoryDefinition;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.JMSRuntimeException;
import javax.jms.Message;
import javax.jms.MessageListener;

/** Confirms each delivery, and rolls back the first of each order with its confirmation. */
@JMSConnectionFactoryDefinition(name = "java:global/jms/shop", resourceAdapter = "weft-ra-javax")
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "resourceAdapter", propertyValue = "weft-ra-javax"),
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders"),
      @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "javax.jms.Queue")
    })
public class OrderBean implements MessageListener {
  @Resource private MessageDrivenContext bean;

  @Resource(lookup = "java:global/jms/shop")
  private ConnectionFactory factory;

  @Override
  public void onMessage(Message order) {
    try (JMSContext context = factory.createContext()) {
      String text =
          order.getBody(String.class) + " at " + order.getIntProperty("JMSXDeliveryCount");
      context.createProducer().send(context.createQueue("confirmations"), text);
      if (!order.getJMSRedelivered()) {
        bean.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }
}
