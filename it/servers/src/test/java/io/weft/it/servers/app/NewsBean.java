package io.weft.it.servers.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Passes on a topic's urgent messages, outside any transaction. The first try of each fails. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = Definitions.NEWS),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Topic"),
      @ActivationConfigProperty(
          propertyName = "connectionFactoryLookup",
          propertyValue = Definitions.FACTORY),
      @ActivationConfigProperty(
          propertyName = "acknowledgeMode",
          propertyValue = "Auto-acknowledge"),
      @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "urgent"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
      @ActivationConfigProperty(propertyName = "clientId", propertyValue = "desk"),
      @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "urgent"),
      @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "2")
    })
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class NewsBean implements MessageListener {
  @Inject
  @JMSConnectionFactory(Definitions.FACTORY)
  private JMSContext context;

  @Override
  public void onMessage(Message news) {
    try {
      if (!news.getJMSRedelivered()) {
        throw new EJBException("The first try fails");
      }
      context.createProducer().send(news.getJMSReplyTo(), news.getBody(String.class));
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
