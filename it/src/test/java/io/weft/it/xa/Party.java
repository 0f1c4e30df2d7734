package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.TextMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** An XA session on a started connection. It writes a delivery as text and count: {@code a#2}. */
public final class Party {
  public final XAResource xa;
  final XAConnection connection;
  final XASession session;
  private final MessageProducer producer;

  public Party(XAConnection connection) throws JMSException {
    this.connection = connection;
    session = connection.createXASession();
    xa = session.getXAResource();
    producer = session.createProducer(null);
    connection.start();
  }

  public void start(Xid xid) throws XAException {
    xa.start(xid, XAResource.TMNOFLAGS);
  }

  public void end(Xid xid) throws XAException {
    xa.end(xid, XAResource.TMSUCCESS);
  }

  public void endAndPrepare(Xid xid) throws XAException {
    end(xid);
    assertThat(xa.prepare(xid)).as("the vote").isEqualTo(XAResource.XA_OK);
  }

  public List<Xid> inDoubt() throws XAException {
    return List.of(xa.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN));
  }

  public void send(Destination to, String... texts) throws JMSException {
    for (String text : texts) {
      producer.send(to, session.createTextMessage(text));
    }
  }

  public List<String> drain(Queue queue) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(queue)) {
      return drain(consumer);
    }
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> deliveries = new ArrayList<>();
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      deliveries.add(describe(next));
    }
    return deliveries;
  }

  List<String> browse(Queue queue) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (QueueBrowser browser = session.createBrowser(queue)) {
      for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
        texts.add(((TextMessage) all.nextElement()).getText());
      }
    }
    return texts;
  }

  static String receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(TestNode.PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return describe(message);
  }

  static String describe(Message message) throws JMSException {
    return message.getBody(String.class) + "#" + message.getIntProperty("JMSXDeliveryCount");
  }
}
