package io.weft.spring;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** {@link Boot3Health} for the packages that Boot 4 has moved these types to. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnEnabledHealthIndicator("jms")
final class Boot4Health {
  @Bean
  @ConditionalOnMissingBean(name = {"jmsHealthIndicator", "jmsHealthContributor"})
  HealthIndicator jmsHealthIndicator(WeftSetup weft) {
    return () -> {
      HealthProbe.Finding finding = weft.probe().check();
      return Health.status(finding.status()).withDetails(finding.details()).build();
    };
  }
}
