package io.weft.it.monitor;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.JMSContext;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.junit.jupiter.api.Test;

class JmxTest extends Watched {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  private static ObjectName nameOf(TestNode node, String more) throws Exception {
    String name = node.url().replaceFirst("\\?.*", "").replace("tcp://", "");
    return new ObjectName("io.weft:type=Node,name=" + ObjectName.quote(name) + more);
  }

  @Test
  void eachNodeOfAJvmHasABeanUntilItStops() throws Exception {
    TestNode listening = start();
    TestNode embedded = keep(TestNode.start("vm"));
    send(connect(listening), queue("a:b=\"c\"*?"), 3, 1);
    JMSContext context = connect(embedded);
    send(context, queue("other"), 1, 1);
    ObjectName first = nameOf(listening, "");
    ObjectName second = nameOf(embedded, "");
    eventually(() -> assertThat(List.of(first, second)).allMatch(SERVER::isRegistered));

    TabularData destinations = (TabularData) SERVER.getAttribute(first, "DestinationsTable");
    TabularData connections = (TabularData) SERVER.getAttribute(second, "ConnectionsTable");

    assertThat(destinations.get(new String[] {"queue", "a:b=\"c\"*?", "", ""}).get("depth"))
        .isEqualTo(3L);
    assertThat(((CompositeData) connections.values().iterator().next()).get("transport"))
        .isEqualTo("vm");
    for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(first).getAttributes()) {
      assertThat(SERVER.getAttribute(first, attribute.getName()))
          .isInstanceOf(Class.forName(attribute.getType()));
    }
    listening.close();
    context.close();
    embedded.close();
    assertThat(List.of(first, second)).noneMatch(SERVER::isRegistered);
  }

  @Test
  void aNodeWhoseNameIsTakenGetsAnotherAndLeavesTheFirst() throws Exception {
    TestNode node = keep(TestNode.start("vm"));
    ObjectName taken =
        SERVER.registerMBean(new javax.management.timer.Timer(), nameOf(node, "")).getObjectName();
    keep(() -> SERVER.unregisterMBean(taken));

    JMSContext context = connect(node);
    context.start();

    eventually(() -> assertThat(SERVER.isRegistered(nameOf(node, ",instance=2"))).isTrue());
    context.close();
    assertThat(SERVER.isRegistered(taken)).isTrue();
  }

  @Test
  void theBeanCanBeTurnedOff() throws Exception {
    TestNode without = start("jmx=false");
    TestNode with = start();

    eventually(() -> assertThat(SERVER.isRegistered(nameOf(with, ""))).isTrue());

    assertThat(SERVER.isRegistered(nameOf(without, ""))).isFalse();
  }
}
