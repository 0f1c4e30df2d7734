package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The procedure that docs/operating/operations.md gives. */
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
}
