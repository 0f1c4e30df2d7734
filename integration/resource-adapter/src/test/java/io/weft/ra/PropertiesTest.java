package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PropertiesTest extends AdapterFixture {
  private final Bean bean = new Bean(true);
  private final Bean second = new Bean(true);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "destinationLookup=jms/orders",
        "destination=jms/orders",
        "destination=jms/orders;useJNDI=true",
        "destination= orders ;destinationType=javax.jms.Queue;acknowledgeMode=AUTO_ACKNOWLEDGE",
        "destination=orders;useJndi=false;destinationType=Queue;messageSelector="
      })
  void aDestinationIsFoundAsPeopleNameIt(String properties) throws Exception {
    Bindings.BOUND.put("jms/orders", Server.configure(new AdministeredQueue(), "name=orders"));
    server.activate(bean, properties.split(";"));
    send(orders, "a");
    assertThat(bean.nextText()).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"destinationLookup=java:/late", "destination=java:/late"})
  void aNameThatIsBoundAfterTheBeanIsWaitedFor(String property) throws Exception {
    server.activate(bean, property);
    send(orders, "a");
    Bindings.BOUND.put("java:/late", orders);
    assertThat(bean.nextText()).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void connectionFactoryLookupSaysWhereToConnect(boolean pooled) throws Exception {
    Bindings.BOUND.put("jms/factory", pooled ? factory : new WeftConnectionFactory(url));
    try (Server elsewhere = new Server(url + "-other")) {
      elsewhere.activate(bean, "destination=orders", "connectionFactoryLookup=jms/factory");
      send(orders, "a");
      assertThat(bean.nextText()).isEqualTo("a");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"enableBatch=false", "connectionFactoryLookup=jms/factory"})
  void aBeansRedeliveryPropertiesReplaceTheAdaptersAndTheNodes(String property) throws Exception {
    Bindings.BOUND.put("jms/factory", factory);
    server.adapter.setInitialRedeliveryDelay("600000");
    bean.body =
        message -> {
          throw new IllegalStateException("The bean fails");
        };
    server.activate(
        bean, "destination=orders", "maximumRedeliveries=1", "initialRedeliveryDelay=0", property);
    send(orders, "a");

    assertThat(outside.createConsumer(outside.createQueue("DLQ")).receiveBody(String.class, 30_000))
        .isEqualTo("a");
    assertThat(bean.seen).hasSize(2);
  }

  @Test
  void aBeanSeesItsOwnPartOfACompositeAsTheDestination() throws Exception {
    server.activate(bean, "destination=orders?consumer.priority=1");
    send(outside.createQueue("audit,orders"), "a");

    assertThat(bean.next().getJMSDestination()).isEqualTo(orders);
  }

  @Test
  void aSelectorLeavesOtherMessagesInTheQueue() throws Exception {
    server.activate(bean, "destination=orders", "messageSelector=rush");
    send(orders, "slow");
    outside.createProducer().setProperty("rush", true).send(orders, "fast");
    assertThat(bean.nextText()).isEqualTo("fast");
    assertThat(drain(orders)).containsExactly("slow");
  }

  @ParameterizedTest
  @CsvSource({"false,100", "true,50"})
  void beansOnATopicGetEachMessageOnceEachOrOnceBetweenThem(boolean share, int deliveries)
      throws Exception {
    String[] properties = {
      "destination=news",
      "destinationType=jakarta.jms.Topic",
      "subscriptionName=all",
      "shareSubscriptions=" + share
    };
    server.activate(bean, properties);
    server.activate(second, properties);
    send(news, IntStream.range(0, 50).mapToObj(String::valueOf).toArray(String[]::new));
    await().until(() -> bean.seen.size() + second.seen.size() >= deliveries);
    server.adapter.stop();
    assertThat(bean.seen.size() + second.seen.size()).isEqualTo(deliveries);
  }

  @ParameterizedTest
  @CsvSource({
    "subscriptionDurability=Durable;clientId=shop;subscriptionName=all,missed",
    "subscriptionDurability=Durable;clientID=shop;subscriptionName=all;shareSubscriptions=true,missed",
    "subscriptionDurability=Durable,missed",
    "subscriptionDurability=NonDurable,later"
  })
  void onlyADurableSubscriptionKeepsWhatComesWhileItsBeanIsAway(String properties, String first)
      throws Exception {
    String[] all = ("destinationLookup=news;maxSession=1;" + properties).split(";");
    Bindings.BOUND.put("news", news);
    server.adapter.endpointDeactivation(bean, server.activate(bean, all));
    send(news, "missed");
    server.activate(bean, all);
    send(news, "later");
    assertThat(bean.nextText()).isEqualTo(first);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "maxSession=1 | destinationLookup or destination",
        "destination=q;maxSession=0 | maxSession must be 1 to 1000",
        "destination=q;acknowledgeMode=Client | Auto-acknowledge or Dups-ok-acknowledge",
        "destination=q;destinationType=Pipe | destinationType must be",
        "destination=q;subscriptionDurability=Always | NonDurable or Durable",
        "destination=q;destinationType=Queue;subscriptionDurability=Durable | Only a topic",
        "destination=q;shareSubscriptions=true | needs a subscriptionName",
        "destination=q;messageSelector=a >> b | The bean io.weft.ra.Bean",
        "destination=q;url=nonsense://x | The property url is wrong",
        "destination=q;maximumRedeliveries=many | maximumRedeliveries must be",
        "destination=q;enableBatch=true | a transaction of its own",
        "destination=q;transactionTimeout=60 | in the server",
        "destination=q;queuePrefix=jms.queue. | write the prefix",
        "destinationLookup=text | must be a queue or a topic",
        "destinationLookup=queue;destinationType=Topic | is not a Topic",
        "destinationLookup=queue;subscriptionDurability=Durable | cannot be Durable",
        "destinationLookup=nameless | needs the property name",
        "destination=q;connectionFactoryLookup=text | connection factories"
      })
  void aWrongPropertyFailsTheDeployment(String properties, String reason) {
    Bindings.BOUND.putAll(Map.of("text", "", "queue", orders, "nameless", new AdministeredQueue()));
    assertThatThrownBy(() -> server.activate(bean, properties.split(";")))
        .isInstanceOf(InvalidPropertyException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void anAdapterWithAWrongUrlDoesNotStart() {
    assertThatThrownBy(() -> new Server("nonsense://x"))
        .isInstanceOf(ResourceAdapterInternalException.class);
  }

  @Test
  void aFactorysUserComesBeforeTheAdaptersAndThatBeforeTheSystemProperty() throws Exception {
    System.setProperty("weft.user", "system");
    try {
      assertThat(server.managed().target().login().user()).isEqualTo("system");
      server.adapter.setUser("adapter");
      assertThat(server.managed().target().login().user()).isEqualTo("adapter");
      assertThat(server.managed("user=own").target().login().user()).isEqualTo("own");
    } finally {
      System.clearProperty("weft.user");
    }
  }

  @Test
  void aBlankAliasDoesNotUndoAProperty() throws Exception {
    WeftResourceAdapter adapter =
        Server.configure(
            new WeftResourceAdapter(), "ServerUrl=vm://a", "url=", "UserName=u", "user=");
    assertThat(adapter)
        .isEqualTo(Server.configure(new WeftResourceAdapter(), "url=vm://a", "user=u"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "destinationName", "PhysicalName", "Address"})
  void anAdministeredDestinationSurvivesSerializationAndJndi(String property) throws Exception {
    AdministeredQueue queue = Server.configure(new AdministeredQueue(), property + "=a");
    AdministeredTopic topic = Server.configure(new AdministeredTopic(), property + "=a");
    assertThat(List.of(queue.getQueueName(), topic.getTopicName())).containsOnly("a");
    assertThat(queue).isNotEqualTo(topic);
    for (AdministeredDestination each : List.of(queue, topic)) {
      assertThat(outside.createObjectMessage(each).getObject()).isEqualTo(each);
      assertThat(NamingManager.getObjectInstance(each.getReference(), null, null, null))
          .isEqualTo(each);
    }
  }
}
