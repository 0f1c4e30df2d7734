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
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Prints an application's class path: the command's own, less the command itself, picocli, and
 * replication with its dependencies.
 */
@Command(name = "classpath", description = "Prints the class path that an application needs.")
final class ClasspathCommand implements Callable<Integer> {
  private static final Pattern OF_REPLICAS =
      Pattern.compile("(ratis|slf4j|jakarta\\.annotation)-.*\\.jar");

  private static final Pattern OF_JAKARTA =
      Pattern.compile("(weft-jms|jakarta\\.jms-api)-.*\\.jar");

  @Option(names = "--javax", description = "For an application that uses javax.jms.")
  private boolean javax;

  @Override
  public Integer call() throws IOException, URISyntaxException {
    List<Path> own =
        List.of(homeOf(ClasspathCommand.class), homeOf(CommandLine.class), homeOf(Replica.class));
    StringJoiner needed = new StringJoiner(File.pathSeparator);
    if (javax) {
      // A checkout's launcher answers by itself, so this is the archive.
      try (Stream<Path> jars = Files.list(homeOf(ClasspathCommand.class).resolveSibling("javax"))) {
        jars.sorted().forEach(jar -> needed.add(jar.toString()));
      }
    }
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path path = Path.of(entry);
      String name = new File(entry).getName();
      if (!entry.isEmpty()
          && Files.exists(path)
          && !own.contains(path.toRealPath())
          && !OF_REPLICAS.matcher(name).matches()
          && !(javax && OF_JAKARTA.matcher(name).matches())) {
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
