package io.weft.spring;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import jakarta.jms.ConnectionFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.jms.connection.CachingConnectionFactory;

/**
 * The application's connection factory, under the bean names that Boot uses for other providers.
 * The first that applies is taken, in the order in which they are imported. Each has its exact
 * type, so that it can be injected by type.
 */
final class ConnectionFactoryConfiguration {
  private static final String NAME = "jmsConnectionFactory";

  private ConnectionFactoryConfiguration() {}

  @ConditionalOnClass(name = "jakarta.transaction.TransactionManager")
  @ConditionalOnBean(XAConnectionFactoryWrapper.class)
  static final class Enlisted {
    @Primary
    @Bean({NAME, "xaJmsConnectionFactory"})
    ConnectionFactory enlisted(WeftSetup weft, XAConnectionFactoryWrapper wrapper)
        throws Exception {
      return wrapper.wrapConnectionFactory(weft.factory());
    }

    @Bean
    WeftConnectionFactory nonXaJmsConnectionFactory(WeftSetup weft) {
      return weft.factory();
    }
  }

  @ConditionalOnMissingBean(ConnectionFactory.class)
  @Conditional(PoolEnabled.class)
  static final class Pooled {
    @Bean(NAME)
    WeftPooledConnectionFactory pooled(WeftSetup weft) {
      return weft.newPool();
    }
  }

  @ConditionalOnMissingBean(ConnectionFactory.class)
  @ConditionalOnProperty(
      name = "spring.jms.cache.enabled",
      havingValue = "true",
      matchIfMissing = true)
  static final class Cached {
    @Bean(NAME)
    CachingConnectionFactory cached(WeftSetup weft, Environment environment) {
      PropertyLookup lookup = new PropertyLookup(environment);
      CachingConnectionFactory cache = weft.newCache();
      cache.setCacheConsumers(
          lookup.value("spring.jms.cache.consumers", Boolean.class).orElse(false));
      cache.setCacheProducers(
          lookup.value("spring.jms.cache.producers", Boolean.class).orElse(true));
      cache.setSessionCacheSize(
          lookup.value("spring.jms.cache.session-cache-size", Integer.class).orElse(1));
      return cache;
    }
  }

  @ConditionalOnMissingBean(ConnectionFactory.class)
  static final class Plain {
    @Bean(NAME)
    WeftConnectionFactory plain(WeftSetup weft) {
      return weft.factory();
    }
  }

  static final class PoolEnabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return new WeftProperties(context.getEnvironment())
          .get(PropertyKey.POOL_ENABLED, Boolean.class)
          .orElseThrow();
    }
  }
}
