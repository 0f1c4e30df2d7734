package io.weft.spring;

import io.weft.jms.error.JmsApi;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Stops an application that has the wrong one of the two starters, and names the right one. */
final class BootVersionCheck
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    check(SpringBootVersion.getVersion());
  }

  static void check(String version) {
    JmsApi needed = version.startsWith("2.") ? JmsApi.JAVAX : JmsApi.JAKARTA;
    if (needed != JmsApi.OWN) {
      throw new IllegalStateException(
          "This is Spring Boot " + version + ", and " + JmsApi.advice("weft-spring-boot-starter"));
    }
  }
}
