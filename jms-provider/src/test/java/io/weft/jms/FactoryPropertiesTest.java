package io.weft.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.jndi.WeftInitialContextFactory;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class FactoryPropertiesTest {
  private final WeftConnectionFactory factory = new WeftConnectionFactory();

  private static List<String> options(Object factory) {
    return Collections.list(((WeftConnectionFactory) factory).getReference().getAll()).stream()
        .map(each -> each.getType() + "=" + each.getContent())
        .toList();
  }

  @Test
  void eachPropertySetsTheOptionOfItsName() throws ReflectiveOperationException {
    Map<Class<?>, Object> values =
        Map.of(
            boolean.class,
            true,
            int.class,
            2000,
            long.class,
            2000L,
            double.class,
            2.0,
            String.class,
            "a.b");
    for (Method each : FactoryProperties.class.getDeclaredMethods()) {
      Object value = each.getParameterCount() == 1 ? values.get(each.getParameterTypes()[0]) : null;
      if (value != null) {
        each.invoke(factory, value);

        assertThat(options(factory))
            .anyMatch((each.getName().substring(3) + "=" + value)::equalsIgnoreCase);
      }
    }
  }

  @Test
  void aPolicyIsGivenAsABeanOrChangedInPlace() {
    WeftRedeliveryPolicy policy = new WeftRedeliveryPolicy();
    policy.setBackOffMultiplier(2);
    factory.setRedeliveryPolicy(policy);
    factory.getRedeliveryPolicy().setInitialRedeliveryDelay(5);
    WeftPrefetchPolicy prefetch = new WeftPrefetchPolicy();
    prefetch.setQueuePrefetch(1);
    factory.setPrefetchPolicy(prefetch);

    assertThat(options(factory))
        .contains(
            "redeliveryPolicy.maximumRedeliveries=6",
            "redeliveryPolicy.backOffMultiplier=2.0",
            "redeliveryPolicy.initialRedeliveryDelay=5",
            "prefetchPolicy.queuePrefetch=1");
    assertThatThrownBy(() -> factory.getRedeliveryPolicy().setMaximumRedeliveries(-2))
        .hasMessageContaining("maximumRedeliveries must be");
  }

  @Test
  void jndiEntriesSetTheSameOptions() throws Exception {
    Properties entries = new Properties();
    entries.putAll(
        Map.of(
            "redeliveryPolicy.maximumRedeliveries",
            "2",
            "alwaysSyncSend",
            "true",
            "connection.ConnectionFactory.groupID",
            "g"));

    assertThat(
            options(
                new WeftInitialContextFactory()
                    .getInitialContext(entries)
                    .lookup("ConnectionFactory")))
        .contains("redeliveryPolicy.maximumRedeliveries=2", "alwaysSyncSend=true", "groupID=g");
  }
}
