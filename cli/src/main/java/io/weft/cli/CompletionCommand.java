package io.weft.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * Prints a shell completion script, generated from the command definitions so that it covers them
 * all.
 */
@Command(
    name = "completion",
    description = {
      "Prints a script that completes these commands in Bash and Zsh.",
      "Load it with: source <(weft completion)"
    })
final class CompletionCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Override
  public Integer call() throws IOException {
    Main.console(spec).println(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
    return 0;
  }
}
