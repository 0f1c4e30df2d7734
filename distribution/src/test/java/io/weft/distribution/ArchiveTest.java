package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, used as someone without Maven would: unpacked at a path with spaces. */
class ArchiveTest {
  private static final Path APP =
      Build.ROOT.resolve("distribution/src/consumer/src/main/java/app/App.java");

  @TempDir static Path folder;
  private static Shell shell;
  private static Path home;
  private static Path weft;
  private static Process node;
  private static String address;
  private static String classPath;

  @BeforeAll
  static void startANode() throws Exception {
    shell = new Shell(folder);
    home = Build.unpack("tar.gz", folder.resolve("my programs"));
    weft = home.resolve("bin/weft");
    classPath = shell.succeed(weft, "classpath");
    Path log = folder.resolve("node.log");
    Files.writeString(folder.resolve("policies"), "[queue:small]\nmaxMessages = 1\n");
    node =
        shell
            .prepare(weft, "node", "--port", "0", "--data", "my data", "--policies", "policies")
            .redirectOutput(log.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    await()
        .atMost(Shell.PATIENCE)
        .until(() -> !node.isAlive() || Files.readString(log).contains("\n"));
    String ready = Files.readString(log).strip();
    assertThat(ready).startsWith("weft node ready");
    address = ready.substring(ready.lastIndexOf("://"));
  }

  @AfterAll
  static void stopTheNode() throws InterruptedException {
    if (node != null) {
      node.destroy();
      node.waitFor();
    }
  }

  @Test
  void aProgramOnItsClassPathSendsAndReceivesThroughItsNode() throws Exception {
    String said =
        shell.succeed(Shell.jdk("java"), "-cp", classPath, APP, "tcp" + address, "shm" + address);

    assertThat(said.lines()).containsExactly("hello over tcp", "hello over shm");
    assertThat(folder.resolve("my data")).isNotEmptyDirectory();
  }

  @Test
  void theClassPathHasWhatAnApplicationNeedsAndNothingElse() throws Exception {
    assertThat(
            Stream.of(classPath.split(":"))
                .map(jar -> Path.of(jar).getFileName().toString().replaceFirst("-\\d.*", ""))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Build.ROOT.resolve("distribution/src/consumer/dependencies.txt")));
  }

  @Test
  void aModularProgramSendsAndReceives() throws Exception {
    Path descriptor = Files.createDirectory(folder.resolve("app")).resolve("module-info.java");
    Files.writeString(descriptor, "module app { requires io.weft.jms; }");
    shell.succeed(Shell.jdk("javac"), "-p", classPath, "-d", "classes", descriptor, APP);

    String said =
        shell.succeed(
            Shell.jdk("java"),
            "--module-path=classes:" + classPath,
            "--module=app/app.App",
            "vm://app?data=modular",
            "tcp" + address,
            "shm" + address);

    assertThat(said.lines()).containsExactly("hello over vm", "hello over tcp", "hello over shm");
  }

  /**
   * The doctor calls libibverbs through jnr-ffi, whether or not there is a device. It stands in for
   * an application, so the replicas' jars, which cannot be modules, stay on the class path.
   */
  @Test
  void nativeCallsWorkOnTheModulePathAsOnTheClassPath() throws Exception {
    Shell.Outcome modular =
        shell.run(
            Shell.jdk("java"),
            "--module-path=" + classPath + ":" + jars("{weft-cli,picocli}-*.jar"),
            "--class-path=" + jars("{weft-replication,ratis,slf4j}-*.jar"),
            "--add-modules=io.weft.jms,info.picocli",
            "--module=io.weft.cli/io.weft.cli.Main",
            "doctor");

    assertThat(modular.out()).as("%s", modular).contains("libibverbs");
    assertThat(modular.out()).isEqualTo(shell.run(weft, "doctor").out());
  }

  private static String jars(String glob) throws IOException {
    StringJoiner path = new StringJoiner(":");
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(home.resolve("lib"), glob)) {
      jars.forEach(jar -> path.add(jar.toString()));
    }
    return path.toString();
  }

  @Test
  void itRunsThroughAChainOfSymbolicLinks() throws Exception {
    Path bin = Files.createDirectories(folder.resolve("local bin"));
    Path relative = Files.createSymbolicLink(bin.resolve("weft"), bin.relativize(weft));
    Files.createSymbolicLink(folder.resolve("w"), relative);

    assertThat(shell.succeed("./w", "classpath")).isEqualTo(classPath);
  }

  @Test
  void theDemoRunsAndLeavesARealNodesFolderAlone() throws Exception {
    assertThat(
            shell.succeed(
                "env", "WEFT_DATA=real", weft, "demo", "--messages", "500", "--warmup", "0"))
        .contains("Every message arrived");
    assertThat(folder.resolve("real")).doesNotExist();
  }

  @Test
  void theUnitsCommandAcceptsTheSampleAndSystemdAcceptsTheUnit() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("opt"), home);
    String unit =
        Files.readString(home.resolve("etc/weft.service"))
            .replace("/opt/weft", link.toString())
            .replace("/etc/weft", link + "/etc");
    String start =
        unit.lines().filter(line -> line.startsWith("ExecStart=")).findAny().orElseThrow();

    assertThat(shell.succeed("bash", "-c", start.split("=", 2)[1] + " --check"))
        .contains("data = /var/lib/weft");
    assertThat(unit.lines())
        .contains("User=weft", "LimitMEMLOCK=infinity", "LimitNOFILE=65536")
        .noneMatch(line -> line.matches("(PrivateDevices|ProtectClock|MemoryDeny\\w+)=.*"));
    if (Files.isExecutable(Path.of("/usr/bin/systemd-analyze"))) {
      Path file = Files.writeString(folder.resolve("weft.service"), unit);
      Shell.Outcome verdict = shell.run("systemd-analyze", "verify", file);
      assertThat(verdict.status()).as("%s", verdict).isZero();
      assertThat(verdict.err()).doesNotContain("weft");
    }
  }

  @Test
  void systemdAcceptsTheBackupsUnits() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/systemd-analyze")), "systemd is missing");
    Path link = Files.createSymbolicLink(folder.resolve("backup-opt"), home);
    for (String unit : List.of("weft-backup.service", "weft-backup.timer")) {
      String text = Files.readString(home.resolve("etc").resolve(unit));
      Files.writeString(folder.resolve(unit), text.replace("/opt/weft", link.toString()));
    }

    Shell.Outcome verdict =
        shell.run("systemd-analyze", "verify", "./weft-backup.service", "./weft-backup.timer");

    assertThat(verdict.status()).as("%s", verdict).isZero();
    assertThat(verdict.err()).doesNotContain("weft");
  }

  @Test
  void theCompletionScriptLoads() throws Exception {
    String load = "PATH=$0/bin:$PATH; source \"$0/share/weft-completion.bash\"; complete -p weft";

    assertThat(shell.succeed("bash", "-c", load, home)).contains("_complete_weft");
  }

  @Test
  void aBodyIsEscapedOnARealTerminalAndNotInAFile() throws Exception {
    String url = "--url=tcp" + address;
    shell.succeed(weft, "send", "hostile", "a\033[2J", url);
    String browse = "'" + weft + "' browse hostile " + url + " </dev/null";

    assertThat(shell.succeed("bash", "-c", browse)).isEqualTo("a\033[2J");
    if (Files.isExecutable(Path.of("/usr/bin/script"))) {
      assertThat(shell.succeed("script", "-qec", browse, "/dev/null")).contains("a\\u001b[2J");
    }
  }

  @Test
  void aLongMoveShowsItsProgressOnARealTerminalAndKeepsItOutOfItsOutput() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/script")), "script is missing");
    try (JMSContext context = new WeftConnectionFactory("tcp" + address).createContext()) {
      Queue large = context.createQueue("large");
      context.createProducer().send(large, "1").send(large, "2");
      context.createProducer().send(context.createQueue("small"), "3");
    }
    String move =
        "TERM=xterm '%s' move large small --timeout 1500ms --url=weft%s >moved"
            .formatted(weft, address);

    assertThat(shell.run("script", "-qec", move, "/dev/null").out())
        .containsPattern("Moved \\d messages? so far, and waiting for room\r\033\\[Kweft move: ")
        .doesNotContain("INFO");
    assertThat(folder.resolve("moved")).isEmptyFile();
  }

  @Test
  void benchSaysWhereItIsToBeHad() throws Exception {
    Shell.Outcome outcome = shell.run(weft, "bench");

    assertThat(outcome.status()).isOne();
    assertThat(outcome.err()).contains("./weft bench in a checkout");
  }

  @Test
  void aCopyOfTheScriptAloneSaysWhatIsMissing() throws Exception {
    Path copy = Files.copy(weft, Files.createDirectories(folder.resolve("bin")).resolve("weft"));

    assertThat(shell.run("bash", copy, "node").err()).contains("make a link to it");
  }

  @Test
  void theZipHoldsTheSameAndRunsToo() throws Exception {
    Path other = Build.unpack("zip", folder.resolve("zip"));

    assertThat(shell.succeed("diff", "-r", home, other)).isEmpty();
    assertThat(other.resolve("LICENSE")).hasSameBinaryContentAs(Build.ROOT.resolve("LICENSE"));
    assertThat(other.resolve("README.md")).content().contains("bin/weft node");
    assertThat(shell.succeed(other.resolve("bin/weft"), "--help")).contains("classpath");
  }
}
