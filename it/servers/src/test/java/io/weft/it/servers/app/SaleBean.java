package io.weft.it.servers.app;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Records a sale and sends its receipt, then rolls back as often as the message asks. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = Definitions.SALES),
      @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "3")
    })
public class SaleBean implements MessageListener {
  @Inject
  @JMSConnectionFactory(Definitions.FACTORY)
  private JMSContext context;

  @Resource(lookup = Definitions.DATABASE)
  private DataSource database;

  @Resource private MessageDrivenContext container;

  @Override
  public void onMessage(Message sale) {
    try (Connection connection = database.getConnection();
        PreparedStatement insert = connection.prepareStatement("insert into sales values(?)")) {
      String item = sale.getBody(String.class);
      int delivery = sale.getIntProperty("JMSXDeliveryCount");
      insert.setString(1, item);
      insert.execute();
      context.createProducer().send(sale.getJMSReplyTo(), item + " at delivery " + delivery);
      if (delivery <= sale.getIntProperty("rollbacks")) {
        container.setRollbackOnly();
      }
    } catch (JMSException | SQLException e) {
      throw new EJBException(e);
    }
  }
}
