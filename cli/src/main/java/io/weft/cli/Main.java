package io.weft.cli;

import io.weft.cli.process.CommandRunner;
import io.weft.cli.process.Console;
import io.weft.cli.process.LogLines;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The {@code weft} command. */
@Command(
    name = "weft",
    description = "Jakarta Messaging on RDMA, shared memory and TCP.",
    versionProvider = Main.Version.class,
    subcommands = {
      DemoCommand.class,
      NodeCommand.class,
      SendCommand.class,
      ReceiveCommand.class,
      BrowseCommand.class,
      PurgeCommand.class,
      MoveCommand.class,
      DeleteCommand.class,
      UserCommand.class,
      StatCommand.class,
      TopCommand.class,
      DoctorCommand.class,
      BackupCommand.class,
      JournalCommand.class,
      XaCommand.class,
      ReplicaCommand.class,
      MigrateCommand.class,
      ClasspathCommand.class,
      CompletionCommand.class
    },
    footer = "%nIn a checkout, ./weft bench measures Weft beside its peers.")
public final class Main {
  private final Console console;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Prints Weft's version.")
  boolean version;

  /** Reads the manifest of the command's jar. */
  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"weft " + Objects.requireNonNullElse(version, "(not run from its jar)")};
    }
  }

  private Main(Console console) {
    this.console = console;
  }

  public static void main(String[] arguments) {
    if (arguments.length > 0 && arguments[0].equals("node")) {
      widenCommonPool();
    } else {
      // A node's log is its record. Every other command prints its outcome itself.
      LogLines.showOnlyWarnings();
    }
    CommandRunner.run(new Main(Console.ofProcess()), arguments);
  }

  /**
   * Ratis hands each of a follower's appends to the common pool. Before JDK 25, a pool of one
   * thread, which is the default on two processors, makes that start a new thread every time. The
   * pool reads its size once, so this must come before any use of it.
   */
  private static void widenCommonPool() {
    if (Runtime.getRuntime().availableProcessors() <= 2) {
      System.getProperties()
          .putIfAbsent("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
    }
  }

  /** Runs a command within this process, and returns its exit status. */
  public static int execute(Console console, String... arguments) {
    return CommandRunner.execute(new Main(console), console, arguments);
  }

  /** The console of the run that a command is part of. */
  static Console console(CommandSpec command) {
    return ((Main) command.root().userObject()).console;
  }
}
