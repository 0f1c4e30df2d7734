package io.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import java.nio.charset.StandardCharsets;
import javax.naming.Reference;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericXmlApplicationContext;
import org.springframework.core.io.ByteArrayResource;

class BeanDefinitionTest {
  private static final String XML =
      """
      <beans xmlns="http://www.springframework.org/schema/beans">
        <bean class="io.weft.jms.WeftConnectionFactory">
          <property name="useAsyncSend" value="true"/>
          <property name="groupID" value="g"/>
          <property name="redeliveryPolicy">
            <bean class="io.weft.jms.WeftRedeliveryPolicy">
              <property name="maximumRedeliveries" value="3"/>
            </bean>
          </property>
          <property name="prefetchPolicy.queuePrefetch" value="1"/>
          <property name="options"><map><entry key="receiveGrace" value="7"/></map></property>
        </bean>
      </beans>
      """;

  @Test
  void aFactoryTakesThePropertiesOfADefinitionForActiveMq() {
    try (GenericXmlApplicationContext context = new GenericXmlApplicationContext()) {
      context.setValidating(false);
      context.load(new ByteArrayResource(XML.getBytes(StandardCharsets.UTF_8)));
      context.refresh();

      Reference options = context.getBean(WeftConnectionFactory.class).getReference();

      assertThat(options.get("groupID").getContent()).isEqualTo("g");
      assertThat(options.get("redeliveryPolicy.maximumRedeliveries").getContent()).isEqualTo("3");
      assertThat(options.get("prefetchPolicy.queuePrefetch").getContent()).isEqualTo("1");
      assertThat(options.get("receiveGrace").getContent()).isEqualTo("7");
    }
  }
}
