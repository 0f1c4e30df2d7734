package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileDiskTest {
  @TempDir Path folder;

  @Test
  void aJournalWorksOnAnInterruptedThreadAndLeavesOtherFilesAlone() throws IOException {
    Path data = Files.createDirectory(folder.resolve("data"));
    Files.writeString(data.resolve("prices.spill"), "mine");
    Thread.currentThread().interrupt();
    try {
      try (Opened opened = new Opened(FileDisk.open(data), 16 << 20, 4096)) {
        opened.addDurably(2 << 20);
        for (int i = 0; i < 20; i++) {
          opened.journal.release(opened.addDurably(500));
        }
        opened.rest();
        Opened.assertSame(opened.read(1, 1).get(0), 1, 2 << 20);
        assertThat(opened.failures).isEmpty();
      }
      try (Opened again = new Opened(FileDisk.open(data), 16 << 20, 4096)) {
        assertThat(again.replayed).containsExactly(1L);
      }
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(data.resolve("prices.spill")).hasContent("mine");
  }

  @Test
  void partitionsOnOneDiskEachCountOnOnlyTheirShareOfItsFreeSpace() throws IOException {
    try (FileDisk disk = FileDisk.open(folder)) {
      DiskQuota quota = new DiskQuota(disk, 0, 4096);
      long free = quota.measuredFree();
      assertThat(quota.free()).isEqualTo(free);

      disk.shareAmong(4);
      assertThat(quota.room(0)).isLessThan(free / 4);
      assertThat(quota.spare()).isLessThanOrEqualTo(free / 4);
      assertThat(quota.measuredFree()).isEqualTo(free);
    }
  }

  @Test
  void aFolderInUseIsRefusedByNameUntilItIsClosed() throws IOException {
    Path data = folder.resolve("new/data");
    FileDisk first = FileDisk.open(data);
    assertThatThrownBy(() -> FileDisk.open(data.resolve("../data")))
        .hasMessageContaining(data.toRealPath() + "\" is in use");
    first.close();
    FileDisk.open(data).close();
  }

  @Test
  void onlyItsOwnerGetsIntoANewFolder() throws IOException {
    FileDisk.open(folder.resolve("data")).close();
    assertThat(Files.getPosixFilePermissions(folder.resolve("data")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void aFailedOpeningFreesTheFolder() throws IOException {
    Files.writeString(folder.resolve(FileFormat.CHECKPOINT), "nonsense");
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> new Opened(FileDisk.open(folder))).hasMessageContaining("damaged");
    }
  }
}
