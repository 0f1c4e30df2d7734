package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.protocol.Request;
import io.weft.jms.context.ContextSession;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.destination.WeftQueue;
import io.weft.jms.destination.WeftTopic;
import io.weft.jms.message.MessageContext;
import io.weft.jms.message.Messages;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The part of a session that makes messages and destinations. */
abstract class SessionFactories implements ContextSession, QueueSession, TopicSession {
  final JmsConnection connection;
  final MessagingDomain domain;

  SessionFactories(JmsConnection connection, MessagingDomain domain) {
    this.connection = connection;
    this.domain = domain;
  }

  abstract void checkOpen() throws JMSException;

  @Override
  public final MessageContext messageContext() {
    return connection.messageContext;
  }

  private MessageContext openContext() throws JMSException {
    checkOpen();
    return connection.messageContext;
  }

  @Override
  public final Message createMessage() throws JMSException {
    return Messages.create(openContext());
  }

  @Override
  public final BytesMessage createBytesMessage() throws JMSException {
    return Messages.createBytes(openContext());
  }

  @Override
  public final MapMessage createMapMessage() throws JMSException {
    return Messages.createMap(openContext());
  }

  @Override
  public final StreamMessage createStreamMessage() throws JMSException {
    return Messages.createStream(openContext());
  }

  @Override
  public final ObjectMessage createObjectMessage() throws JMSException {
    return Messages.createObject(openContext());
  }

  @Override
  public final ObjectMessage createObjectMessage(@Nullable Serializable object)
      throws JMSException {
    ObjectMessage message = createObjectMessage();
    message.setObject(object);
    return message;
  }

  @Override
  public final TextMessage createTextMessage() throws JMSException {
    return Messages.createText(openContext());
  }

  @Override
  public final TextMessage createTextMessage(@Nullable String text) throws JMSException {
    TextMessage message = createTextMessage();
    message.setText(text);
    return message;
  }

  final void checkOpenFor(MessagingDomain needed) throws JMSException {
    checkOpen();
    domain.require(needed);
  }

  @Override
  public final Queue createQueue(String name) throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return WeftQueue.named(name);
  }

  @Override
  public final Topic createTopic(String name) throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return WeftTopic.named(name);
  }

  @Override
  public final TemporaryQueue createTemporaryQueue() throws JMSException {
    checkOpenFor(MessagingDomain.QUEUES);
    return (TemporaryQueue) createTemporary(Address.Kind.TEMPORARY_QUEUE);
  }

  @Override
  public final TemporaryTopic createTemporaryTopic() throws JMSException {
    checkOpenFor(MessagingDomain.TOPICS);
    return (TemporaryTopic) createTemporary(Address.Kind.TEMPORARY_TOPIC);
  }

  private WeftDestination createTemporary(Address.Kind kind) throws JMSException {
    Address address = new Address(kind, UUID.randomUUID().toString());
    connection.call(new Request.CreateTemporary(address));
    return WeftDestination.of(address, connection.messageContext.owner());
  }
}
