package io.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Settings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import javax.naming.RefAddr;
import javax.naming.Reference;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Contexts with the starter's auto-configuration and none of Boot's. */
final class Contexts {
  private Contexts() {}

  static ApplicationContextRunner with(String... properties) {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(WeftAutoConfiguration.class))
        .withPropertyValues(properties);
  }

  /** What the application's connections are made with. No connection is made. */
  static ConnectionUrl target(ApplicationContextRunner runner) {
    Map<String, String> properties = new HashMap<>();
    runner.run(
        context -> {
          Reference reference = context.getBean(WeftSetup.class).factory().getReference();
          for (RefAddr each : Collections.list(reference.getAll())) {
            properties.put(each.getType(), (String) each.getContent());
          }
        });
    return ConnectionUrl.parse(properties.remove("url"), properties);
  }

  static Settings settings(String... properties) {
    return target(with(properties)).settings();
  }

  /** All that is printed of why the context does not start. */
  static String refusal(String... properties) {
    StringWriter trace = new StringWriter();
    with(properties)
        .run(
            context ->
                assertThat(context)
                    .hasFailed()
                    .getFailure()
                    .satisfies(e -> e.printStackTrace(new PrintWriter(trace))));
    return trace.toString();
  }
}
