package io.weft.cli;

import io.weft.cli.migrate.Migration;
import io.weft.cli.process.Console;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Writes a node's configuration from that of ActiveMQ Classic or Artemis. */
@Command(
    name = "migrate",
    description = "Translates an activemq.xml or a broker.xml, and lists what it cannot.")
final class MigrateCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "FILE", description = "Classic's activemq.xml, or Artemis's broker.xml.")
  private Path file = Path.of("");

  @Option(
      names = "--into",
      paramLabel = "DIR",
      description = "The folder to write into. Default: weft-config.")
  private Path folder = Path.of("weft-config");

  @Option(names = "--overwrite", description = "Replaces files in that folder, the users file too.")
  private boolean overwrites;

  @Option(
      names = "-D",
      paramLabel = "NAME=VALUE",
      description = "The value of a placeholder in the file.")
  private Map<String, String> properties = new HashMap<>();

  @Override
  public Integer call() throws IOException {
    Migration migration = new Migration(file, properties);
    Set<String> written = migration.writeInto(folder, overwrites);
    Console console = Main.console(spec);
    console.println(
        "Wrote %s into %s. These are left out, or work differently:"
            .formatted(String.join(", ", written), Printable.quote(folder.toString())));
    for (String line : migration.report()) {
      console.println(line);
    }
    console.println(
        "Next: weft node --check --config "
            + Printable.quote(folder.resolve(Migration.CONFIG).toString()));
    return 0;
  }
}
