package io.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;

class BootVersionCheckTest {
  @Test
  void anApplicationOnBoot2IsToldWhichStarterToTake() {
    assertThat(new SpringApplication().getInitializers())
        .hasAtLeastOneElementOfType(BootVersionCheck.class);

    BootVersionCheck.check("3.5.0");
    BootVersionCheck.check("4.0.0");
    assertThatThrownBy(() -> BootVersionCheck.check("2.7.18"))
        .hasMessageContainingAll("Spring Boot 2.7.18", "needs weft-spring-boot-starter-javax");
  }
}
