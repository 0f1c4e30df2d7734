package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every version must open {@code replica-format-N.zip}, so those files never change. {@link #main}
 * shows how each was made.
 */
@Tag("waiting")
class ReplicaFormatTest extends GroupFixture {
  private static final String LARGE = "x".repeat(3 << 19);

  /**
   * Zips the folder of a lone replica as a power cut might leave it: its log has changes, one of
   * them in two parts, that its journal lacks.
   */
  public static void main(String[] archive) throws Exception {
    Path folder = Files.createTempDirectory("weft-format");
    String[] flags = {"--name=a", "--replicas=a=127.0.0.1:7660", "--disk-limit=16m"};
    try (KillableNode node = new KillableNode(folder, List.of(), flags);
        FileSystem zip = FileSystems.newFileSystem(Path.of(archive[0]), Map.of("create", true))) {
      node.start();
      send(node.url("tcp"), QUEUE, "in the journal");
      Path snapshots = node.data().resolve("replica/00000000-5745-4654-0000-000000000001/sm");
      Cluster.eventually().until(() -> Files.notExists(snapshots.resolve("1_1")));
      node.kill();
      copy(node.data(), zip.getPath("/"), "(?!.*/log_|journal.reserve).*");
      node.start();
      send(node.url("tcp"), QUEUE, "only in the log", LARGE);
      node.kill();
      Files.delete(zip.getPath(node.data().relativize(snapshots) + "/../current/raft-meta"));
      copy(node.data(), zip.getPath("/"), ".*/log_.*|.*/raft-meta");
    }
    Folders.delete(folder);
  }

  static void copy(Path from, Path to, String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = from.relativize(file).toString();
        if (name.matches(pattern)) {
          Files.createDirectories(to.resolve(name).getParent());
          Files.copy(file, to.resolve(name));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void itOpensWithWhatItsJournalAndItsLogHold(int format) throws Exception {
    Path archive = Path.of(getClass().getResource("/replica-format-" + format + ".zip").toURI());
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      copy(zip.getPath("/"), group.data("a"), ".*");
    }
    group.list("a");
    Path membership = group.data("a").resolve("replica/membership");
    start(membership);

    assertThat(drain(group.url("a"))).containsExactly("in the journal", "only in the log", LARGE);
    assertThat(membership).content().startsWith("format 2");
    send(group.url("a"), QUEUE, "after it");
    group.stop("a");
    start(membership);
    assertThat(drain(group.url("a"))).containsExactly("after it");
  }

  /** The stored port may be taken here, and a lone replica never calls it. */
  private void start(Path membership) throws IOException {
    Files.writeString(
        membership, Files.readString(membership).replace("a=127.0.0.1:7660", group.entry("a")));
    group.start("a");
  }
}
