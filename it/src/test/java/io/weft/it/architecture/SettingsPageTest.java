package io.weft.it.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the manual's tables of settings equal to their declarations. */
class SettingsPageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");

  @Test
  void thePageListsEveryOptionOfAConnection() throws IOException {
    assertThat(Files.readString(PAGE)).contains(table(ClientSettings.ALL));
  }

  @Test
  void thePageListsEverySettingOfANode() throws IOException {
    assertThat(Files.readString(PAGE)).contains(table(NodeSettings.ALL));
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
