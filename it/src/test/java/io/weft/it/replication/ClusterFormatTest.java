package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Every version must open {@code replica-format-3.zip}, the folder of a lone machine with two
 * partitions, so that file never changes. {@link #main} shows how it was made.
 */
@Tag("waiting")
class ClusterFormatTest extends PartitionedFixture {
  /** The group gets its second partition as it runs, so that the log has layouts. */
  public static void main(String[] archive) throws Exception {
    Path folder = Files.createTempDirectory("weft-format");
    Path policies = Files.writeString(folder.resolve("policies"), "[queue:in1]\npartition = 1\n");
    String[] flags = {
      "--name=a", "--replicas=a=127.0.0.1:7660", "--disk-limit=16m", "--policies=" + policies
    };
    try (KillableNode node = new KillableNode(folder, List.of(), flags);
        FileSystem zip = FileSystems.newFileSystem(Path.of(archive[0]), Map.of("create", true))) {
      node.start();
      send(node.url("tcp"), queueIn(0), "in the first");
      new Weft().run("replica", "partitions", "2", "--url", node.url("tcp")).success();
      send(node.url("tcp"), queueIn(1), "in the second");
      node.kill();
      ReplicaFormatTest.copy(node.data(), zip.getPath("/"), "(?!.*journal.reserve|audit).*");
    }
    Folders.delete(folder);
  }

  @Test
  void itOpensWithItsLayoutAndBothPartitions() throws Exception {
    Path archive = Path.of(getClass().getResource("/replica-format-3.zip").toURI());
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      ReplicaFormatTest.copy(zip.getPath("/"), group.data("a"), ".*");
    }
    // The stored port may be taken here, and a lone machine never calls it.
    Path layout = group.data("a").resolve("replica/layout");
    Files.writeString(
        layout, Files.readString(layout).replace("a=127.0.0.1:7660", group.entry("a")));
    group.list("a");
    group.start("a");

    assertThat(drain(group.url("a"), 0)).containsExactly("in the first");
    assertThat(drain(group.url("a"), 1)).containsExactly("in the second");
    assertThat(leaders("a")).isEqualTo("aa");
  }
}
