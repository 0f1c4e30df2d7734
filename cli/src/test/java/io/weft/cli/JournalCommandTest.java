package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.ring.Region;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalCommandTest {
  @TempDir Path folder;

  @Test
  void aDamagedJournalIsReportedAndSalvagedIntoAFolderThatIsSound() throws Exception {
    Path data = folder.resolve("data");
    try (Journal journal = open(FileDisk.open(data))) {
      journal.start(new AtOnce(), failure -> {});
      for (int i = 0; i < 3; i++) {
        journal.add(1, new byte[0], 0, new byte[100], 100);
      }
      journal.flush();
    }
    try (WeftProcess check = WeftProcess.weft("journal", "check", data.toString())) {
      assertThat(check.success()).contains("sound", "Entries: 3");
    }

    Path segment = data.resolve("journal-000000000001.log");
    byte[] damaged = Files.readAllBytes(segment);
    damaged[250] ^= 1;
    Files.write(segment, damaged);
    assertFails("at offset 192 of \"" + segment.toRealPath(), "check", data);
    try (WeftProcess salvage = WeftProcess.weft("journal", "salvage", data.toString())) {
      assertThat(salvage.success()).contains("Lost: Offsets 192 to 320", "Entries saved: 2");
    }
    assertThat(segment).hasBinaryContent(damaged);
    try (WeftProcess check = WeftProcess.weft("journal", "check", data + "-salvaged")) {
      assertThat(check.success()).contains("Entries: 2");
    }
  }

  @Test
  void eachPartitionIsCheckedAndSalvagedAndALostOneIsReported() throws Exception {
    Path data = folder.resolve("data");
    for (int partition : new int[] {0, 2}) {
      try (Journal journal = open(FileDisk.open(PartitionFolders.of(data, partition)))) {
        journal.start(new AtOnce(), failure -> {});
        journal.add(1, new byte[0], 0, new byte[100], 100);
        journal.flush();
      }
    }
    PartitionFolders.recordCount(data, 3);

    assertFails("the journal of partition 1 is missing", "check", data);
    assertFails("is one partition of a node", "salvage", PartitionFolders.of(data, 2));
    try (WeftProcess salvage = WeftProcess.weft("journal", "salvage", data.toString())) {
      assertThat(salvage.success()).contains("partition-1\" is missing", "Entries saved: 2");
    }
    try (WeftProcess check = WeftProcess.weft("journal", "check", data + "-salvaged")) {
      assertThat(check.success())
          .contains(
              "Partition 0: The journal is sound. Entries: 1",
              "Partition 1: The journal is sound. Entries: 0",
              "Partition 2: The journal is sound. Entries: 1");
    }
  }

  @Test
  void aFolderInUseIsRefusedEvenAfterItsOwnProcessTriedItTwice() throws Exception {
    try (Journal journal = open(FileDisk.open(folder))) {
      assertThatThrownBy(() -> FileDisk.open(folder)).hasMessageContaining("is in use");
      assertFails("is in use", "check", folder);
      assertFails("is in use", "salvage", folder);
    }
  }

  @Test
  void aMistypedFolderIsNotMade() throws Exception {
    assertFails("There is no folder", "check", folder.resolve("typo"));
    assertThat(folder).isEmptyDirectory();
  }

  private static Journal open(Disk disk) throws IOException {
    return Journal.open(disk, 16 << 20, 1 << 20, (id, holds, isHeld, bytes, offset, length) -> {});
  }

  private static void assertFails(String reason, String command, Path data) throws Exception {
    try (WeftProcess run = WeftProcess.weft("journal", command, data.toString())) {
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains(reason).hasLineCount(1);
    }
  }

  /** Runs a job at once on the caller's thread. */
  private static final class AtOnce implements Host {
    @Override
    public <T> void offload(
        Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
      try {
        onDone.accept(job.run());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public long millis() {
      return 0;
    }

    @Override
    public Region allocate(int size) {
      return Region.allocate(size);
    }
  }
}
