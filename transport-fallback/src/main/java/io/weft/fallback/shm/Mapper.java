package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.fallback.memory.FileMapping;
import java.io.IOException;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Maps a node's files, within the limit for their kind. Any thread may call. */
final class Mapper {
  private Mapper() {}

  /**
   * Maps all of a file. It refuses a symbolic link, and never extends the file. An interrupt is
   * kept for the caller, but not obeyed.
   *
   * @param afterUnmap runs when the region has been freed
   */
  static Region map(FileKind kind, Path file, MapMode mode, Runnable afterUnmap)
      throws IOException {
    kind.reserveMapping();
    FileMapping mapping;
    try {
      mapping = FileMapping.of(file, mode, LinkOption.NOFOLLOW_LINKS);
    } catch (IOException | RuntimeException e) {
      kind.releaseMapping();
      throw e;
    }
    return new Region(
        mapping.buffer(),
        file,
        () -> {
          mapping.close();
          kind.releaseMapping();
          afterUnmap.run();
        });
  }
}
