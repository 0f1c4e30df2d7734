package io.weft.cli;

import io.weft.cli.message.MessagePrinter;
import io.weft.cli.message.MessagePrinter.Form;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags that say how messages are written. */
final class OutputOptions {
  @Option(names = "--json", description = "Writes each whole message as a line of JSON.")
  private boolean json;

  @Option(names = "--raw", description = "Writes each body as it is, without a line end.")
  private boolean raw;

  MessagePrinter printer(CommandSpec command) {
    if (json && raw) {
      throw new ParameterException(command.commandLine(), "Give --json or --raw, not both");
    }
    return new MessagePrinter(Main.console(command), json ? Form.JSON : raw ? Form.RAW : Form.LINE);
  }
}
