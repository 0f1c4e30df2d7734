package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.jms.ConnectionFactory;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.jboss.narayana.jta.jms.ConnectionFactoryProxy;
import org.jboss.narayana.jta.jms.TransactionHelperImpl;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.messaginghub.pooled.jms.JmsPoolXAConnectionFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.jta.JtaTransactionManager;

/** A listener takes an order, writes a row and sends an answer, all under Narayana. */
class JtaTest {
  @TempDir static Path objectStore;

  /** Narayana would otherwise open sockets, and keep its log in the working folder. */
  @BeforeAll
  static void confineNarayana() throws Exception {
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    var core = arjPropertyManager.getCoreEnvironmentBean();
    core.setNodeIdentifier("spring");
    core.setProcessImplementation(new UuidProcessId());
    Stream.of(null, "communicationStore", "stateStore")
        .map(name -> BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, name))
        .forEach(store -> store.setObjectStoreDir(objectStore.toString()));
  }

  static class Shop {
    private final TransactionManager narayana =
        com.arjuna.ats.jta.TransactionManager.transactionManager();
    private final JdbcDataSource database = new JdbcDataSource();
    private final List<javax.sql.XAConnection> opened = new CopyOnWriteArrayList<>();
    private final ObjectProvider<JmsTemplate> jms;

    Shop(ObjectProvider<JmsTemplate> jms) {
      this.jms = jms;
      database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
      new JdbcTemplate(database).execute("create table orders (name varchar)");
    }

    @Bean
    JtaTransactionManager transactionManager() {
      return new JtaTransactionManager(narayana);
    }

    /** The two wrappers that Narayana's own starter chooses between. */
    @Bean
    XAConnectionFactoryWrapper wrapper(@Value("${pooled}") boolean pooled) {
      return factory -> {
        if (!pooled) {
          return new ConnectionFactoryProxy(factory, new TransactionHelperImpl(narayana));
        }
        JmsPoolXAConnectionFactory pool = new JmsPoolXAConnectionFactory();
        pool.setTransactionManager(narayana);
        pool.setConnectionFactory(factory);
        return pool;
      };
    }

    /** The first delivery fails after all its work. */
    @JmsListener(destination = "orders")
    void take(String order, @Header("JMSXDeliveryCount") int delivery) throws Exception {
      String attempt = order + " " + delivery;
      javax.sql.XAConnection connection = database.getXAConnection();
      opened.add(connection);
      PreparedStatement insert =
          connection.getConnection().prepareStatement("insert into orders values (?)");
      narayana.getTransaction().enlistResource(connection.getXAResource());
      insert.setString(1, attempt);
      insert.execute();
      jms.getObject().convertAndSend("confirmations", attempt);
      if (delivery == 1) {
        throw new IllegalStateException("Not yet");
      }
    }

    List<String> rows() {
      return new JdbcTemplate(database).queryForList("select name from orders", String.class);
    }

    @jakarta.annotation.PreDestroy
    void closeDatabase() throws java.sql.SQLException {
      for (javax.sql.XAConnection connection : opened) {
        connection.close();
      }
      new JdbcTemplate(database).execute("drop all objects");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theMessagesAndTheRowCommitOrRollBackTogether(boolean pooled) {
    try (App app =
        App.start(
            List.of(Shop.class),
            "pooled=" + pooled,
            "logging.level.org.springframework.jms=error")) {
      JmsTemplate outside =
          new JmsTemplate(
              app.context().getBean("nonXaJmsConnectionFactory", ConnectionFactory.class));
      outside.setReceiveTimeout(App.PATIENCE.toMillis());

      outside.convertAndSend("orders", "loom");

      assertThat(outside.receiveAndConvert("confirmations")).isEqualTo("loom 2");
      await()
          .atMost(App.PATIENCE)
          .untilAsserted(() -> assertThat(app.bean(Shop.class).rows()).containsExactly("loom 2"));
      app.bean(JmsListenerEndpointRegistry.class).destroy();
      for (String queue : List.of("orders", "confirmations")) {
        outside.convertAndSend(queue, "last");
        assertThat(outside.receiveAndConvert(queue)).isEqualTo("last");
      }
    }
  }
}
