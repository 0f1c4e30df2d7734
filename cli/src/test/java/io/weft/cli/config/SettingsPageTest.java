package io.weft.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the manual's tables of settings equal to their declarations. */
class SettingsPageTest {
  private static final Path PAGE = Path.of("..", "docs", "reference", "settings.md");

  @Test
  void thePageListsEveryOptionOfAConnection() throws IOException {
    assertThat(Files.readString(PAGE)).contains(table(ClientSettings.ALL));
  }

  @Test
  void thePageListsEverySettingOfANode() throws IOException {
    assertThat(Files.readString(PAGE)).contains(table(NodeSettings.ALL));
  }

  @Test
  void thePageListsTheSettingsThatOnlyTheCommandHas() throws IOException {
    assertThat(Files.readString(PAGE))
        .contains(table(List.of(SettingNames.BIND, SettingNames.PORT, SettingNames.IN_MEMORY)));
  }

  @Test
  void thePageListsEverySettingOfAReplica() throws IOException {
    assertThat(Files.readString(PAGE)).contains(table(ReplicaSettings.ALL));
  }

  @Test
  void thePageListsNothingElse() throws IOException {
    assertThat(Files.readAllLines(PAGE))
        .filteredOn(line -> line.matches("\\| `[\\w.]+` \\|.*"))
        .hasSize(ClientSettings.ALL.size() + SettingNames.ALL.size());
  }

  /** The page gives a rule and not a list, so each name must follow the rule. */
  @Test
  void eachSettingHasTheFlagAndTheVariableThatThePageLeadsOneToExpect() throws IOException {
    assertThat(Files.readString(PAGE))
        .contains("`memoryLimit`", "`--memory-limit`", "`WEFT_MEMORY_LIMIT`");
    for (Setting<?> setting : SettingNames.ALL) {
      String words = setting.name().replaceAll("[A-Z]", "-$0");
      String flag = "--" + words.toLowerCase(Locale.ROOT);
      String variable = "WEFT_" + words.toUpperCase(Locale.ROOT).replace('-', '_');
      String value = setting.defaultText().isEmpty() ? "drop" : setting.defaultText();

      assertThat(new Weft().run("node", "--check", flag + "=" + value).toString())
          .contains(flag)
          .doesNotContain("Unknown");
      assertThat(new Weft().with(variable, value).run("node", "--check").toString())
          .contains(variable)
          .doesNotContain("ignored");
    }
  }

  private static String table(List<Setting<?>> settings) {
    return settings.stream()
        .map(
            each ->
                "| `%s` | %s | %s |\n"
                    .formatted(
                        each.name(),
                        each.defaultText().isEmpty() ? "none" : "`" + each.defaultText() + "`",
                        each.meaning()))
        .collect(Collectors.joining("", "|---|---|---|\n", "\n"));
  }
}
