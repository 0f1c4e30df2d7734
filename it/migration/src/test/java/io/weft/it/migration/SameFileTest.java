package io.weft.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.jndi.WeftInitialContextFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each provider's own context factory is the oracle for its dialect. Nothing here connects. */
class SameFileTest {
  @Test
  void artemis() throws Exception {
    assertSameLookups(
        org.apache.activemq.artemis.jndi.ActiveMQInitialContextFactory.class,
        """
        java.naming.provider.url=tcp://127.0.0.1:1?type=CF
        connectionFactory.jms/Ha=(tcp://127.0.0.1:1,tcp://127.0.0.1:2)?ha=true&clientID=till&user=ann&password=p
        queue.queues/OrderQueue=OrderQueue
        topic.topics/News=news.#
        """,
        "ConnectionFactory jms/Ha queues/OrderQueue topics/News");
  }

  @Test
  void classic() throws Exception {
    assertSameLookups(
        org.apache.activemq.jndi.ActiveMQInitialContextFactory.class,
        """
        java.naming.provider.url = failover:(tcp://127.0.0.1:1,tcp://127.0.0.1:2)?randomize=false
        connectionFactoryNames = connectionFactory, queueConnectionFactory
        userName = ann
        connection.connectionFactory.clientID = till
        connection.queueConnectionFactory.userName = bo
        connection.queueConnectionFactory.prefetchPolicy.queuePrefetch = 10
        queue.MyQueue = example.MyQueue?consumer.prefetchSize=10
        topic.MyTopic = example.MyTopic
        """,
        "connectionFactory queueConnectionFactory MyQueue MyTopic");
  }

  @Test
  void qpid() throws Exception {
    assertSameLookups(
        org.apache.qpid.jms.jndi.JmsInitialContextFactory.class,
        """
        connectionfactory.myFactory = amqp://127.0.0.1:1?jms.clientID=till&amqp.idleTimeout=120000
        connectionfactory.other = failover:(amqp://127.0.0.1:1,amqp://127.0.0.1:2)?failover.maxReconnectAttempts=2
        default.connectionfactory.username = ann
        property.connectionfactory.other.username = bo
        stage = test
        queue.myQueue = orders.${stage}
        topic.myTopic = ${absent.variable:-news}
        """,
        "myFactory other myQueue myTopic");
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        ActiveMQConnectionFactory.class,
        JmsConnectionFactory.class,
        org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory.class
      })
  void ofAFactorysOwnPropertiesOnlyThoseAboutSecurityOrWhatWeftLacksAreRefused(Class<?> factory)
      throws Exception {
    List<String> refused = new ArrayList<>();
    for (java.beans.PropertyDescriptor property :
        java.beans.Introspector.getBeanInfo(factory).getPropertyDescriptors()) {
      try {
        if (property.getWriteMethod() != null) {
          new WeftConnectionFactory().setOption(property.getName(), aValueFor(property));
        }
      } catch (IllegalArgumentException e) {
        refused.add(property.getName());
      }
    }

    assertThat(refused)
        .isSubsetOf(
            "sslContext",
            "passwordCodec",
            "deserializationPolicy",
            "transformer",
            "populateJMSXUserID",
            "queuePrefix",
            "topicPrefix",
            "tracing",
            "validatePropertyNames",
            "enable1xPrefixes",
            "enableSharedClientID",
            "incomingInterceptorList",
            "outgoingInterceptorList");
  }

  private static String aValueFor(java.beans.PropertyDescriptor property) {
    if (property.getName().matches("trustedPackages|deserialization.*List")) {
      return "com.example";
    }
    return property.getPropertyType() == boolean.class ? "true" : "2";
  }

  private static void assertSameLookups(Class<?> original, String file, String names)
      throws Exception {
    Context theirs = context(original, file);
    Context ours = context(WeftInitialContextFactory.class, file.replace("amqp://", "weft://"));

    for (String name : (names + " dynamicQueues/a.b dynamicTopics/c").split(" ")) {
      assertThat(describe(ours.lookup(name))).as(name).isEqualTo(describe(theirs.lookup(name)));
    }
  }

  private static Context context(Class<?> factory, String file) throws Exception {
    Properties entries = new Properties();
    entries.load(new StringReader(file));
    entries.put(Context.INITIAL_CONTEXT_FACTORY, factory.getName());
    return new InitialContext(entries);
  }

  private static String describe(Object found) throws JMSException {
    if (found instanceof Queue queue) {
      // Weft keeps the options in the name, so that they hold where the name is passed on as text.
      return "queue " + queue.getQueueName().replace("?consumer.prefetchSize=10", "");
    } else if (found instanceof Topic topic) {
      return "topic " + topic.getTopicName();
    } else if (found instanceof WeftConnectionFactory weft) {
      return weft.getUser() + " as " + weft.getClientID();
    } else if (found instanceof ActiveMQConnectionFactory classic) {
      return classic.getUserName() + " as " + classic.getClientID();
    } else if (found instanceof JmsConnectionFactory qpid) {
      return qpid.getUsername() + " as " + qpid.getClientID();
    }
    var artemis = (org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory) found;
    return artemis.getUser() + " as " + artemis.getClientID();
  }
}
