package io.weft.it.servers.app;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.annotation.sql.DataSourceDefinition;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSDestinationDefinition;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The application's resources. */
@JMSConnectionFactoryDefinition(
    name = Definitions.FACTORY,
    resourceAdapter = "weft-ra",
    user = "shop",
    password = "secret")
@JMSConnectionFactoryDefinition(
    name = Definitions.QUEUE_FACTORY,
    interfaceName = "jakarta.jms.QueueConnectionFactory",
    resourceAdapter = "weft-ra",
    clientId = "till")
@JMSDestinationDefinition(
    name = Definitions.SALES,
    resourceAdapter = "weft-ra",
    interfaceName = "jakarta.jms.Queue",
    className = "io.weft.ra.AdministeredQueue",
    destinationName = "sales",
    properties = "name=sales")
@JMSDestinationDefinition(
    name = Definitions.NEWS,
    resourceAdapter = "weft-ra",
    interfaceName = "jakarta.jms.Topic",
    className = "io.weft.ra.AdministeredTopic",
    destinationName = "news",
    properties = "name=news")
@DataSourceDefinition(
    name = Definitions.DATABASE,
    className = "org.h2.jdbcx.JdbcDataSource",
    url = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1",
    user = "shop",
    password = "shop")
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class Definitions {
  static final String FACTORY = "java:global/jms/factory";
  static final String QUEUE_FACTORY = "java:global/jms/queueFactory";
  static final String SALES = "java:app/jms/sales";
  static final String NEWS = "java:global/jms/news";
  static final String DATABASE = "java:global/jdbc/shop";

  @Resource(lookup = DATABASE)
  private DataSource database;

  @PostConstruct
  void createTable() {
    try (Connection connection = database.getConnection()) {
      connection.createStatement().execute("create table if not exists sales(item varchar(99))");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
