package io.weft.cli;

import io.weft.replication.Replica;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * Prints an application's class path: the command's own, less the command itself, picocli, and
 * replication with its dependencies.
 */
@Command(name = "classpath", description = "Prints the class path that an application needs.")
final class ClasspathCommand implements Callable<Integer> {
  private static final Pattern OF_REPLICAS =
      Pattern.compile("(ratis|slf4j|jakarta\\.annotation)-.*\\.jar");

  @Override
  public Integer call() throws IOException, URISyntaxException {
    List<Path> own =
        List.of(homeOf(ClasspathCommand.class), homeOf(CommandLine.class), homeOf(Replica.class));
    StringJoiner needed = new StringJoiner(File.pathSeparator);
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path path = Path.of(entry);
      if (!entry.isEmpty()
          && Files.exists(path)
          && !own.contains(path.toRealPath())
          && !OF_REPLICAS.matcher(new File(entry).getName()).matches()) {
        needed.add(path.toAbsolutePath().toString());
      }
    }
    System.out.println(needed);
    return 0;
  }

  private static Path homeOf(Class<?> type) throws IOException, URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toRealPath();
  }
}
