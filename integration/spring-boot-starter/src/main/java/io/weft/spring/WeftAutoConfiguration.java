package io.weft.spring;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * Configures a Weft {@link ConnectionFactory}, with a health indicator and metrics, unless the
 * application has a factory of its own. Boot's classes are named as text, for Boot 2.7 and 3, and
 * then for Boot 4.
 */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.jms.JndiConnectionFactoryAutoConfiguration",
      "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JndiConnectionFactoryAutoConfiguration",
      "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration"
    },
    beforeName = {
      "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration",
      "org.springframework.boot.autoconfigure.jms.activemq.ActiveMQAutoConfiguration",
      "org.springframework.boot.autoconfigure.jms.artemis.ArtemisAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.jms.JmsHealthContributorAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration",
      "org.springframework.boot.activemq.autoconfigure.ActiveMQAutoConfiguration",
      "org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.health.JmsHealthContributorAutoConfiguration"
    })
@ConditionalOnMissingBean(ConnectionFactory.class)
@Import({
  ConnectionFactoryConfiguration.Enlisted.class,
  ConnectionFactoryConfiguration.Pooled.class,
  ConnectionFactoryConfiguration.Cached.class,
  ConnectionFactoryConfiguration.Plain.class,
  Boot3Health.class,
  Boot4Health.class,
  WeftMeterBinder.class,
  PasswordSanitizer.class
})
public final class WeftAutoConfiguration {
  WeftAutoConfiguration() {}

  /** Never lazy, since other processes may be waiting for an embedded node to listen. */
  @Bean
  @Lazy(false)
  WeftSetup weftProvider(Environment environment, BeanFactory beans) throws JMSException {
    return new WeftSetup(new WeftProperties(environment), beans);
  }
}
