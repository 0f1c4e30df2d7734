package io.weft.replication.folder;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** File operations that are synced, so that they survive a power failure. */
final class DurableFiles {
  private DurableFiles() {}

  static void sync(Path fileOrFolder) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrFolder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      makeFolder(parentOf(folder));
      Files.createDirectory(folder);
      sync(parentOf(folder));
    }
  }

  static void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(parentOf(to));
  }

  /** Deletes a tree, if it exists. Unlike the other operations, this is not synced. */
  static void delete(Path tree) throws IOException {
    if (Files.exists(tree)) {
      FileUtils.deleteFully(tree);
    }
  }

  /** Lists a folder; the list is empty if the folder does not exist. */
  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private static Path parentOf(Path path) {
    return Objects.requireNonNull(path.getParent());
  }
}
