package io.weft.it.swarm;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.Semaphore;

/** Sends its part of a flow's messages, on a connection of its own. */
final class Sender {
  private final Flow flow;
  private final Application application;
  private final Session session;
  private final MessageProducer producer;
  private final Semaphore unconfirmed = new Semaphore(1000);

  private final CompletionListener onConfirmed =
      new CompletionListener() {
        @Override
        public void onCompletion(Message message) {
          unconfirmed.release();
        }

        @Override
        public void onException(Message message, Exception failure) {
          Application.fail(failure);
        }
      };

  Sender(Flow flow, Application application, Connection connection) throws JMSException {
    this.flow = flow;
    this.application = application;
    session =
        connection.createSession(
            flow.perCommit() > 0 ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
    producer = session.createProducer(Application.destinationOf(flow, session));
    producer.setDeliveryMode(
        flow.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    producer.setTimeToLive(flow.timeToLive());
    producer.setDeliveryDelay(flow.delay());
  }

  void send(int from, int to) throws JMSException {
    int step = Math.max(1, flow.perCommit());
    for (int first = from; first < to; ) {
      int end = Math.min(to, first + step);
      try {
        for (int number = first; number < end; number++) {
          send(number);
        }
        if (flow.perCommit() > 0) {
          session.commit();
        }
        first = end;
      } catch (TransactionRolledBackException e) {
        application.tolerateLostLeader(e);
      }
    }
    session.close();
  }

  private void send(int number) throws JMSException {
    int size = flow.sizeOf(number);
    application.bodies.acquireUninterruptibly(size);
    try {
      Message message = create(number, size);
      producer.setPriority(flow.priorities() ? number % 10 : Message.DEFAULT_PRIORITY);
      if (flow.persistent() && flow.perCommit() == 0 && size <= 1000) {
        // One sync for each would take too long.
        unconfirmed.acquireUninterruptibly();
        producer.send(message, onConfirmed);
      } else {
        producer.send(message);
      }
    } finally {
      application.bodies.release(size);
    }
    application.progress.incrementAndGet();
  }

  private Message create(int number, int size) throws JMSException {
    byte[] body = new byte[size];
    for (int at = 0; at < size; at += Receiver.STRIDE) {
      body[at] = Receiver.byteAt(number, at);
    }
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body);
    message.setStringProperty("flow", flow.name());
    message.setIntProperty("number", number);
    String group =
        switch (flow.grouping()) {
          case NONE -> null;
          case FEW -> "g" + number % 7;
          case UNIQUE -> "g" + number;
          case CLOSING -> "g" + number % 50;
        };
    if (group != null) {
      message.setStringProperty("JMSXGroupID", group);
    }
    if (flow.grouping() == Flow.Grouping.CLOSING && number % 3 == 0) {
      message.setIntProperty("JMSXGroupSeq", -1);
    }
    if (flow.selectors()) {
      // All of a group go to the same half of the consumers.
      message.setIntProperty("half", (group == null ? number : group.hashCode()) & 1);
    }
    if (flow.kind() == Flow.Kind.LAST_VALUE) {
      message.setStringProperty("_AMQ_LVQ_NAME", "k" + number % Flow.KEYS);
    }
    if (flow.duplicateIds()) {
      message.setStringProperty("_AMQ_DUPL_ID", "d" + number);
    }
    return message;
  }
}
