package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;

class CompletionCommandTest {
  @TempDir Path folder;

  /** What Bash offers when Tab is pressed after these words. */
  private List<String> complete(String... words) throws Exception {
    Path script = Files.writeString(folder.resolve("weft"), new Weft().run("completion").success());
    String press =
        "source \"$0\"; COMP_WORDS=(weft \"$@\"); COMP_CWORD=$#; COMP_LINE=\"weft $*\";"
            + " _complete_weft; printf '%s\\n' \"${COMPREPLY[@]}\"";
    List<String> command = new ArrayList<>(List.of("bash", "-c", press, script.toString()));
    command.addAll(List.of(words));
    try (BufferedReader offers = new ProcessBuilder(command).start().inputReader()) {
      return offers.lines().toList();
    }
  }

  @Test
  void everyCommandIsCompletedAndHasHelp() throws Exception {
    List<String> commands =
        Stream.of(Main.class.getAnnotation(Command.class).subcommands())
            .map(each -> each.getAnnotation(Command.class).name())
            .toList();

    assertThat(complete("")).containsExactlyInAnyOrderElementsOf(commands);
    for (String command : commands) {
      assertThat(new Weft().run(command, "--help").success()).startsWith("Usage: weft " + command);
    }
  }

  @Test
  void flagsAreCompletedWithThoseThatComeFromSettings() throws Exception {
    assertThat(complete("node", "--memory")).containsExactly("--memory-limit");
    assertThat(complete("move", "--pass")).containsExactly("--password-file");
  }
}
