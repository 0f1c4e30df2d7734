package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are opened while the rest of the process goes on. */
class OpeningTest {
  @Test
  void anOpenThatFindsNoDescriptorIsTriedAgain() throws IOException {
    AtomicInteger tries = new AtomicInteger();

    int opened =
        FileOpener.open(
            () -> {
              if (tries.incrementAndGet() < 3) {
                throw new java.nio.file.FileSystemException("file", null, "Too many open files");
              }
              return tries.get();
            });

    assertThat(opened).isEqualTo(3);
  }

  @Test
  void anyOtherFailureToOpenIsFinal() {
    AtomicInteger tries = new AtomicInteger();

    assertThatThrownBy(
            () ->
                FileOpener.open(
                    () -> {
                      throw new NoSuchFileException("file " + tries.incrementAndGet());
                    }))
        .hasMessage("file 1");
  }

  @Test
  void aReaderWithALimitDoesNotMindTheZerosAfterItBeingCutOff(@TempDir Path folder)
      throws IOException {
    try (FileDisk disk = FileDisk.open(folder);
        Disk.Handle file = disk.create("segment")) {
      file.write(0, new byte[100_000], 0, 100_000);
      try (SegmentReader reader = new SegmentReader(disk, "segment", 1, 1000)) {
        file.resize(1000);

        assertThat(reader.isZero(999)).isTrue();
      }
    }
  }
}
