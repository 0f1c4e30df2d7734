package io.weft.cli;

import io.weft.cli.process.Program;
import picocli.CommandLine.Command;

/** The {@code weft} command. */
@Command(
    name = "weft",
    description = "Jakarta Messaging on RDMA, shared memory and TCP.",
    subcommands = {
      DemoCommand.class,
      NodeCommand.class,
      StatCommand.class,
      DoctorCommand.class,
      JournalCommand.class,
      XaCommand.class,
      ClasspathCommand.class
    },
    footer = "%nIn a checkout, ./weft bench measures Weft beside its peers.")
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Program.run(new Main(), arguments);
  }
}
