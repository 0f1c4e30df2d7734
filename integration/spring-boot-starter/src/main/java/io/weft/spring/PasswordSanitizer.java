package io.weft.spring;

import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Masks Weft's passwords in the actuator's output, even where it is told to show values. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(SanitizingFunction.class)
final class PasswordSanitizer {
  private static final Pattern OURS =
      Pattern.compile("(?i)(weft|spring[._](artemis|activemq))[._].*");
  private static final Pattern PASSWORD = Pattern.compile("(?i)password|@");

  @Bean
  SanitizingFunction weftSanitizingFunction() {
    return data ->
        OURS.matcher(data.getKey()).matches()
                && PASSWORD.matcher(data.getKey() + "=" + data.getValue()).find()
            ? data.withValue(SanitizableData.SANITIZED_VALUE)
            : data;
  }
}
