package io.weft.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tomcat takes over its JVM's JNDI, so it gets one of its own. It has no connector. */
class TomcatTest {
  @Test
  void aWebApplicationFindsItsResourcesAndLeavesNoThread(@TempDir Path folder) throws Exception {
    Path application = Files.createDirectories(folder.resolve("shop/META-INF")).getParent();
    Files.writeString(
        application.resolve("META-INF/context.xml"),
        """
        <Context>
          <Resource name="jms/ConnectionFactory" auth="Container" type="jakarta.jms.ConnectionFactory"
              factory="io.weft.jms.jndi.WeftObjectFactory" description="Shop" clientID="shop" closeMethod="close"
              brokerURL="vm://shop?listen=127.0.0.1:0" brokerName="LocalActiveMQBroker"/>
          <Resource name="jms/orders" auth="Container" type="jakarta.jms.Queue"
              factory="io.weft.jms.jndi.WeftObjectFactory" physicalName="ORDERS"/>
          <Resource name="jms/both" auth="Container" type="jakarta.jms.Queue"
              factory="io.weft.jms.jndi.WeftObjectFactory" physicalName="ORDERS,AUDIT?priority=7"/>
        </Context>
        """);

    assertThat(Program.run(TomcatTest.class, folder, jar -> true, folder.toString()).lines())
        .containsExactly("shop got one loom from ORDERS", "a copy has priority 7", "left: []");
  }

  public static void main(String[] folder) throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(folder[0]);
    tomcat.setAddDefaultWebXmlToWebapp(false);
    tomcat.enableNaming();
    tomcat.addWebapp("/shop", folder[0] + "/shop").addApplicationListener(Shop.class.getName());
    tomcat.start();
    tomcat.stop();
    tomcat.destroy();
    System.out.println(
        "left: "
            + Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("weft"))
                .toList());
  }

  /** The application. */
  public static final class Shop implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
      try {
        ConnectionFactory factory = InitialContext.doLookup("java:comp/env/jms/ConnectionFactory");
        Queue orders = InitialContext.doLookup("java:comp/env/jms/orders");
        try (JMSContext context = factory.createContext()) {
          Queue both = InitialContext.doLookup("java:comp/env/jms/both");
          context.createProducer().send(both, "one loom");
          String order = context.createConsumer(orders).receiveBody(String.class, 30_000);
          System.out.println(
              context.getClientID() + " got " + order + " from " + orders.getQueueName());
          Message copy = context.createConsumer(context.createQueue("AUDIT")).receive(30_000);
          System.out.println("a copy has priority " + copy.getJMSPriority());
        }
      } catch (NamingException | JMSException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
