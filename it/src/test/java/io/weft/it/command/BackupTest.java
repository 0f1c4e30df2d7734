package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The procedures that docs/operating/operations.md gives. */
class BackupTest extends CommandFixture {
  private static void tar(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("tar"));
    command.addAll(List.of(arguments));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
  }

  @Test
  void anArchiveOfAStoppedNodesFolderBringsBackWhatItHeldThen() throws Exception {
    Path data = folder.resolve("data");
    String archive = folder.resolve("backup.tar.gz").toString();
    restartWith("data=" + data);
    send("q", "taken before", "taken after", "waiting");
    take("q");
    try (JMSContext owner = node.factory("clientID=screen").createContext()) {
      owner.createDurableConsumer(TestNode.topic("news"), "all");
    }
    context.createProducer().send(TestNode.topic("news"), "x");
    assertThat(run("journal", "check", "" + data).failure(1)).contains("in use");

    restartWith();
    tar("czf", archive, "--exclude=journal.reserve", "-C", "" + data, ".");
    restartWith("data=" + data);
    take("q");
    send("q", "sent after");

    Path restored = Files.createDirectory(folder.resolve("restored"));
    tar("xzf", archive, "-C", "" + restored);
    run("journal", "check", "" + restored).success();
    restartWith("data=" + restored);

    assertThat(waiting("q")).containsExactly("taken after", "waiting");
    assertThat(run("purge", "all", "--subscription", "--client-id", "screen").success())
        .startsWith("Purged 1 ");
  }

  @Test
  void aBackupThatCannotBeTakenSaysWhyAndLeavesNothing() throws Exception {
    Path into = folder.resolve("backup");
    assertThat(run("backup", "" + into).failure(1)).contains("no data folder");
    assertThat(into).doesNotExist();

    restartWith("data=" + folder.resolve("data"));
    assertThat(run("backup", "" + folder.resolve("data")).failure(1)).contains("is not empty");
    Path file = Files.createFile(folder.resolve("file"));
    assertThat(run("backup", "" + file).failure(1)).contains("is not a folder");
    run("backup", "" + into).success();
    assertThat(run("backup", "" + into).failure(1)).contains("is not empty");
  }

  @Test
  void aBackupsFolderIsMadePrivateAndMustHaveAName() throws Exception {
    restartWith("data=" + folder.resolve("data"));
    Path open = Files.createDirectory(folder.resolve("open"));
    Path dangling = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("nothing"));

    run("backup", "" + open).success();

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(open)))
        .isEqualTo("rwx------");
    assertThat(run("backup", "").failure(1)).contains("Name a folder");
    assertThat(run("backup", "" + dangling).failure(1)).contains("a link to nothing");
  }

  @Test
  void aBackupNeedsTheRightToReadEveryMessage() throws Exception {
    String users =
        TestUsers.write(
            folder,
            "role boss manage #",
            "role reader consume #",
            TestUsers.user("ann", "boss"),
            TestUsers.user("bo", "boss", "reader"));
    try (TestNode guarded = TestNode.start("tcp", users, "data=" + folder.resolve("data"))) {
      Function<String, Weft.Outcome> backUpAs =
          user ->
              new Weft()
                  .with("WEFT_PASSWORD", TestUsers.password(user))
                  .run("backup", "" + folder.resolve(user), "--user", user, "--url", guarded.url());

      assertThat(backUpAs.apply("ann").failure(1)).contains("manage and consume over #");
      backUpAs.apply("bo").success();
    }
  }

  @Test
  void aSlowBackupOutlastsTheFilesThatItCopiesAndKeepsASecondOut() throws Exception {
    Path data = folder.resolve("data");
    restartWith("data=" + data, "segmentSize=256k", "partitions=1");
    String body = "x".repeat(100_000);
    IntStream.range(0, 20).forEach(i -> send("q", i + body));
    Path into = Files.createDirectory(folder.resolve("backup"));

    EngineDriver slow = ThreadedDriver.connect(ConnectionUrl.parse(node.url()));
    try {
      Reply.BackupPart part = (Reply.BackupPart) slow.call(new Request.ReadBackup(0));
      assertThat(run("backup", "" + folder.resolve("second")).failure(1))
          .contains("Another backup");
      run("purge", "q").success();
      await()
          .atMost(WeftProcess.PATIENCE)
          .until(() -> !Files.exists(data.resolve("journal-000000000002.log")));
      for (long done = 0; ; part = (Reply.BackupPart) slow.call(new Request.ReadBackup(done))) {
        Files.write(
            into.resolve(part.file()),
            part.bytes(),
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
        done += part.bytes().length;
        if (done == part.total()) {
          break;
        }
      }
    } finally {
      slow.close();
    }

    assertThat(into.resolve("journal-000000000002.log")).exists();
    restartWith("data=" + into);
    assertThat(waiting("q")).hasSize(20);
  }
}
