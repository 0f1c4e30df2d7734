package io.weft.spring;

import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The {@code jms} health indicator for Boot 2.7 and 3. Boot's own backs off for one of this name.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
@ConditionalOnEnabledHealthIndicator("jms")
final class Boot3Health {
  @Bean
  @ConditionalOnMissingBean(name = {"jmsHealthIndicator", "jmsHealthContributor"})
  HealthIndicator jmsHealthIndicator(WeftSetup weft) {
    return () -> {
      HealthProbe.Finding finding = weft.probe().check();
      return Health.status(finding.status()).withDetails(finding.details()).build();
    };
  }
}
