package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests that run clients as another user or in a container have in common. */
abstract class ForeignProcesses {
  static final Duration PATIENCE = Duration.ofMillis(TestNode.PATIENCE_MILLIS);
  static final List<String> NOBODY =
      List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
  private static final Pattern NEEDED =
      Pattern.compile(
          "/(core|client|jms-provider|transport-fallback|it)/target/"
              + "|/(weft-(core|client|jms|transport-fallback)|jakarta.jms-api|assertj-core)/");
  private static final Pattern NATIVE = Pattern.compile("/(jnr-[^/]*|jffi|asm[^/]*)/[^/]+/[^/]+$");

  /** Copies of the class path, which the other user may not be able to read where it is. */
  @TempDir static Path library;

  static String withoutJnr;
  static String classPath;

  @TempDir Path folder;

  Path files;
  Path sockets;

  /** The process that was started last. */
  Process client;

  private final List<Process> started = new ArrayList<>();

  @BeforeAll
  static void prepare() throws Exception {
    boolean isPossible =
        succeeds(asRoot(NOBODY, List.of("true"))) && succeeds(asRoot(container(), List.of("true")));
    String advice = "The test needs root or sudo without a password, setpriv and unshare.";
    if (!isPossible) {
      assertThat(System.getenv("CI")).as(advice).isNotEqualTo("true");
    }
    assumeTrue(isPossible, advice);
    withoutJnr = copyClassPath(NEEDED, "needed");
    classPath = withoutJnr + File.pathSeparator + copyClassPath(NATIVE, "native");
    assertThat(succeeds(List.of("chmod", "-R", "a+rX", library.toString()))).isTrue();
  }

  private static String copyClassPath(Pattern wanted, String prefix) throws InterruptedException {
    List<String> copies = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (wanted.matcher(entry).find() && Files.exists(Path.of(entry))) {
        String copy = library.resolve(prefix + copies.size()).toString();
        assertThat(succeeds(List.of("cp", "-RL", entry, copy))).isTrue();
        copies.add(copy);
      }
    }
    return String.join(File.pathSeparator, copies);
  }

  @BeforeEach
  void makeFolders() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    files = Files.createDirectory(folder.resolve("shm"));
    sockets = folder.resolve("run");
  }

  @AfterEach
  void stop() throws InterruptedException {
    for (Process each : started) {
      each.destroy();
      each.waitFor();
    }
  }

  TestNode startNode(String... settings) throws IOException {
    List<String> all = new ArrayList<>(List.of(settings));
    all.addAll(List.of("shmFolder=" + files, "socketFolder=" + sockets, "ringSize=256KiB"));
    return TestNode.start("weft", all.toArray(String[]::new));
  }

  static String urlOf(TestNode node, String user) {
    return node.url("user=" + user, "password=" + TestUsers.password(user).replace(" ", "%20"));
  }

  static long nodesMappings(String kind) throws IOException {
    try (var lines = Files.lines(Path.of("/proc/self/maps"))) {
      return lines.filter(line -> line.contains("memfd:weft-" + kind)).count();
    }
  }

  /** Runs the words after it as root, with mounts, processes and a /dev/shm of their own. */
  static List<String> container(String... mounts) {
    List<String> steps = new ArrayList<>(List.of(mounts));
    steps.addAll(List.of(hiding(Path.of("/dev/shm")), "exec \"$@\""));
    return List.of(
        "unshare",
        "--mount",
        "--pid",
        "--kill-child",
        "--mount-proc",
        "sh",
        "-c",
        String.join(" && ", steps),
        "sh");
  }

  static String hiding(Path hidden) {
    return "mount -t tmpfs tmpfs '" + hidden + "'";
  }

  private static List<String> asRoot(List<String> launcher, List<String> program) {
    List<String> command =
        new ArrayList<>(new UnixSystem().getUid() == 0 ? List.of() : List.of("sudo", "-n"));
    command.addAll(launcher);
    command.addAll(program);
    return command;
  }

  private static boolean succeeds(List<String> command) throws InterruptedException {
    try {
      return new ProcessBuilder(command).start().waitFor() == 0;
    } catch (IOException missing) {
      return false;
    }
  }

  void start(List<String> launcher, String classes, Class<?> program, String... arguments)
      throws IOException {
    List<String> java = new ArrayList<>();
    java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.addAll(List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    java.addAll(List.of("-cp", classes, program.getName()));
    java.addAll(List.of(arguments));
    client =
        new ProcessBuilder(launcher.isEmpty() ? java : asRoot(launcher, java))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
            .start();
    started.add(client);
  }

  String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }

  /** Waits for the client to end well, and returns what it printed. */
  String outcome() throws Exception {
    boolean hasEnded = client.waitFor(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(hasEnded && client.exitValue() == 0).as("success, after: %s", output()).isTrue();
    return output();
  }
}
