package io.weft.cli.process;

import io.weft.core.settings.Printable;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Runs a picocli command as the whole process. Any error is reported in one line. */
public final class CommandRunner {
  private CommandRunner() {}

  /** Exits with the command's status: 1 if it failed, and 2 if it was called wrongly. */
  public static void run(Object command, String[] arguments) {
    LogLines.install();
    System.exit(execute(command, Console.ofProcess(), arguments));
  }

  /** Like {@link #run}, but returns the status. */
  public static int execute(Object command, Console console, String[] arguments) {
    CommandLine line = new CommandLine(command);
    prepare(line);
    PrintStream err = console.err();
    return line.setExpandAtFiles(false)
        .setOut(new PrintWriter(console.out(), true, StandardCharsets.UTF_8))
        .setErr(new PrintWriter(err, true, StandardCharsets.UTF_8))
        .setParameterExceptionHandler((misuse, given) -> report(err, misuse))
        .setExecutionExceptionHandler(
            (failure, failed, parsed) -> report(err, nameOf(failed), failure))
        .execute(arguments);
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
    line.getSubcommands().values().forEach(CommandRunner::prepare);
  }

  private static int report(PrintStream err, ParameterException misuse) {
    String name = nameOf(misuse.getCommandLine());
    String problem = LogLines.oneLine(Printable.reason(misuse));
    err.println(name + ": " + problem.replaceFirst("\\.$", "") + ". See " + name + " --help.");
    return ExitCode.USAGE;
  }

  static int report(PrintStream err, String name, Throwable failure) {
    err.println(name + ": " + LogLines.oneLine(LogLines.describe(failure)));
    return ExitCode.SOFTWARE;
  }

  private static String nameOf(CommandLine line) {
    return line.getCommandSpec().qualifiedName();
  }
}
