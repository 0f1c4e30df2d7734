package io.weft.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Some locales have digits of their own, so a number that a program reads is formatted with
 * Locale.ROOT. Only a sentence for people may use {@code formatted}. Error Prone holds the same
 * rule for changes of case.
 */
class LocaleRulesTest {
  private static final String NUMBER = "%[-#+,(\\d.$]*[dfeg]";
  private static final Pattern IN_DEFAULT_LOCALE =
      Pattern.compile(
          String.join(
              "|",
              "\"[^\"\\s]*" + NUMBER + "[^\"\\s]*\"\\s*\\.formatted\\(",
              "(String\\.format|\\.printf)\\(\\s*\"[^\"]*" + NUMBER,
              "java\\.text\\.(Number|Decimal|Message|Date|SimpleDate)Format\\b"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "journal-%012d.log".formatted(n)     | true
          String.format("rate %.1f", n)        | true
          String.format(Locale.ROOT, "%d", n)  | false
          "it has %d bytes".formatted(n)       | false
          """)
  void theRuleTellsDataFromSentences(String code, boolean isBroken) {
    assertThat(IN_DEFAULT_LOCALE.matcher(code).find()).isEqualTo(isBroken);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "core",
        "node",
        "replication",
        "jms-provider",
        "transport-fallback",
        "transport-rdma",
        "cli",
        "integration/resource-adapter",
        "integration/spring-boot-starter"
      })
  void noDataIsFormattedInTheDefaultLocale(String module) throws IOException {
    List<String> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        IN_DEFAULT_LOCALE
            .matcher(Files.readString(file))
            .results()
            .forEach(use -> found.add(file + ": " + use.group()));
      }
    }

    assertThat(found).isEmpty();
  }
}
