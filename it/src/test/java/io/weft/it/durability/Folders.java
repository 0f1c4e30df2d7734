package io.weft.it.durability;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Sizes and removal of data folders. */
public final class Folders {
  private Folders() {}

  /** The bytes in a folder's files, which may come and go meanwhile. */
  static long size(Path folder) {
    File[] files = folder.toFile().listFiles();
    return files == null
        ? 0
        : Stream.of(files)
            .mapToLong(file -> file.isDirectory() ? size(file.toPath()) : file.length())
            .sum();
  }

  /** The size of a data folder without its reserve, which is the same whatever the node holds. */
  static long journalSize(Path data) {
    return size(data) - data.resolve("journal.reserve").toFile().length();
  }

  public static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
