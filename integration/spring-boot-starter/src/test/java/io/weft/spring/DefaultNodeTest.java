package io.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;

/** Which node an application has when no property gives its URL. No connection is made. */
class DefaultNodeTest {
  @ParameterizedTest
  @CsvSource({
    "spring.application.name=shop, weft://localhost:7650",
    "weft.url=, weft://localhost:7650",
    "weft.call-timeout=5s, weft://localhost:7650",
    "spring.artemis.pool.enabled=true, weft://localhost:7650",
    "weft.url=vm://named, vm://named",
    "weft.node.max-delivery-attempts=3, vm://spring-",
    "spring.artemis.mode=embedded, vm://spring-",
    "spring.artemis.embedded.enabled=true, vm://spring-",
    "spring.activemq.embedded.enabled=true, vm://spring-",
    "spring.activemq.in-memory=true, vm://spring-"
  })
  void anApplicationEmbedsANodeOnlyWhenAskedTo(String property, String url) {
    try (var context = new AnnotationConfigApplicationContext()) {
      TestPropertyValues.of(property).applyTo(context);
      context.register(WeftAutoConfiguration.class);
      context.refresh();

      assertThat(context.getBean(WeftSetup.class).factory().getUrl()).startsWith(url);
    }
  }

  @ContextConfiguration(classes = WeftAutoConfiguration.class)
  static final class UsersFixture {}

  @Test
  void aSpringTestGetsANodeOfItsOwn() {
    TestContext test = new TestContextManager(UsersFixture.class).getTestContext();
    try {
      assertThat(test.getApplicationContext().getBean(WeftSetup.class).factory().getUrl())
          .startsWith("vm://spring-");
    } finally {
      test.markApplicationContextDirty(HierarchyMode.EXHAUSTIVE);
    }
  }
}
