package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.rdma.verbs.Libraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/**
 * Starts JVMs in ways that suit an emulated processor, on which loading and compiling classes take
 * most of a test's time. So the host parses the classes once, into an archive that each JVM maps.
 * Any thread may call.
 */
public final class GuestJvm {
  private static final String ARCHIVE_PROPERTY = "weft.fabric.archive";
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:CompileThresholdScaling=10",
          "-XX:+UseSerialGC",
          "-Xms256m",
          "-Xmx1g",
          "-ea",
          "-XX:-UsePerfData",
          "-XX:ErrorFile=target/hs_err_%p.log",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote");

  // A JVM that was started from here already has both, and hands them on.
  private static String archive = System.getProperty(ARCHIVE_PROPERTY);
  private static String classPath = System.getProperty("java.class.path");

  private GuestJvm() {}

  /** The command for a class of these tests. */
  static synchronized List<String> command(Class<?> main, List<String> flags, String... arguments)
      throws IOException, InterruptedException {
    prepare();
    List<String> command = new ArrayList<>(List.of(JAVA));
    command.addAll(flagsFor(archive));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** The flags for a child with this JVM's class path: none, unless this one runs in a guest. */
  public static List<String> inheritedFlags() {
    String inherited = System.getProperty(ARCHIVE_PROPERTY);
    return inherited == null ? List.of() : flagsFor(inherited);
  }

  /** The jars that the commands name. The archive is beside those that were made here. */
  static synchronized String classPath() throws IOException, InterruptedException {
    prepare();
    return classPath;
  }

  private static List<String> flagsFor(String archive) {
    List<String> flags = new ArrayList<>(FLAGS);
    flags.add("-XX:SharedArchiveFile=" + archive);
    flags.add("-D" + ARCHIVE_PROPERTY + "=" + archive);
    return flags;
  }

  private static void prepare() throws IOException, InterruptedException {
    if (archive != null) {
      return;
    }
    // Not in the module's folder, whose files a guest does not cache.
    Path folder = temporary(Files.createTempDirectory("weft-guest"));
    String jars = asJars(folder);
    Path file = temporary(folder.resolve("classes.jsa"));
    List<String> rehearsal = new ArrayList<>(List.of(JAVA, "-XX:ArchiveClassesAtExit=" + file));
    rehearsal.addAll(FLAGS);
    rehearsal.addAll(List.of("-Dweft.schemes=tcp", "-cp", jars, Rehearsal.class.getName()));
    Guests.run(new ProcessBuilder(rehearsal)).orFail();
    classPath = jars;
    archive = file.toString();
  }

  /** Only classes from jars can be archived. */
  private static String asJars(Path folder) {
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    List<String> jars = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      if (Files.isDirectory(Path.of(entry))) {
        String jar = temporary(folder.resolve(jars.size() + ".jar")).toString();
        assertThat(tool.run(System.out, System.err, "c0f", jar, "-C", entry, ".")).isZero();
        jars.add(jar);
      } else if (Files.exists(Path.of(entry))) {
        jars.add(entry);
      }
    }
    return String.join(File.pathSeparator, jars);
  }

  private static Path temporary(Path path) {
    path.toFile().deleteOnExit();
    return path;
  }

  /**
   * Uses, on the host and over loopback, most of the classes that the guests will. Its tests are
   * judged where they run as tests.
   */
  static final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] none) throws Exception {
      Libraries.load();
      FabricSuite.run(
          "everyScheme", FabricSuite.find("everyScheme", "ContextTest|Transaction|FeedContract"));
      System.exit(0);
    }
  }
}
