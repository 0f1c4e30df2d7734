package io.weft.cli.process;

import io.weft.core.settings.Printable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Runs a picocli command as the whole process. Whatever goes wrong is told in one line. */
public final class Program {
  private Program() {}

  /** Exits with the command's status: 1 if it failed, and 2 if it was called wrongly. */
  public static void run(Object command, String[] arguments) {
    LogLines.install();
    CommandLine line = new CommandLine(command);
    prepare(line);
    line.setExpandAtFiles(false)
        .setParameterExceptionHandler((misuse, given) -> report(misuse))
        .setExecutionExceptionHandler((failure, failed, parsed) -> report(nameOf(failed), failure));
    System.exit(line.execute(arguments));
  }

  private static void prepare(CommandLine line) {
    OptionSpec help =
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Prints this help.").build();
    line.getCommandSpec()
        .addOption(help)
        .usageMessage()
        .abbreviateSynopsis(true)
        .sortOptions(false)
        .width(110)
        .longOptionsMaxWidth(34);
    line.getSubcommands().values().forEach(Program::prepare);
  }

  private static int report(ParameterException misuse) {
    String name = nameOf(misuse.getCommandLine());
    String problem = LogLines.oneLine(Printable.reason(misuse));
    System.err.println(name + ": " + problem + ". See " + name + " --help.");
    return ExitCode.USAGE;
  }

  static int report(String name, Throwable failure) {
    System.err.println(name + ": " + LogLines.oneLine(LogLines.describe(failure)));
    return ExitCode.SOFTWARE;
  }

  private static String nameOf(CommandLine line) {
    return line.getCommandSpec().qualifiedName();
  }
}
