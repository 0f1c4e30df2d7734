package io.weft.spring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import java.util.Locale;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives Micrometer each {@link WeftMetric}, and the state of the pool if there is one. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterBinder.class)
final class WeftMeterBinder {
  @Bean
  MeterBinder weftMeters(WeftSetup weft, ObjectProvider<WeftPooledConnectionFactory> pool) {
    return registry -> {
      for (WeftMetric metric : WeftMetric.values()) {
        bind(registry, weft.factory(), metric);
      }
      pool.ifUnique(only -> bind(registry, only));
    };
  }

  private static void bind(
      MeterRegistry registry, WeftConnectionFactory factory, WeftMetric metric) {
    String name = "weft." + metric.name().toLowerCase(Locale.ROOT).replace('_', '.');
    if (metric.isCounter()) {
      FunctionCounter.builder(name, factory, each -> (double) each.getMetric(metric))
          .description(metric.getMeaning())
          .register(registry);
    } else {
      gauge(registry, name, metric.getMeaning(), () -> factory.getMetric(metric));
    }
  }

  private static void bind(MeterRegistry registry, WeftPooledConnectionFactory pool) {
    gauge(
        registry, "weft.pool.active", "Connections that are lent out.", pool::getActiveConnections);
    gauge(
        registry,
        "weft.pool.idle",
        "Connections that are ready to be lent.",
        pool::getIdleConnections);
    gauge(
        registry,
        "weft.pool.waiting",
        "Callers that wait for a connection.",
        pool::getWaitingBorrowers);
  }

  private static void gauge(
      MeterRegistry registry, String name, String meaning, Supplier<Number> value) {
    Gauge.builder(name, value).description(meaning).register(registry);
  }
}
