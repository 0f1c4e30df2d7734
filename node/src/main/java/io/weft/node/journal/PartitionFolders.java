package io.weft.node.journal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a data folder keeps its partitions. Partition 0 is the folder itself, and partition N its
 * subfolder {@code partition-N}. A folder with several also has a file with their count, by which a
 * lost subfolder is noticed. Exceptions' messages are for users.
 */
public final class PartitionFolders {
  /** The file that holds the count, as a decimal number on one line. */
  public static final String COUNT_FILE = "partitions";

  private static final String PREFIX = "partition-";
  private static final Pattern SUBFOLDER = Pattern.compile(PREFIX + "([1-9][0-9]{0,2})");
  private static final Pattern COUNT = Pattern.compile("[1-9][0-9]{0,2}");

  private PartitionFolders() {}

  public static Path of(Path data, int partition) {
    return partition == 0 ? data : data.resolve(PREFIX + partition);
  }

  /** How many partitions a folder has had, which is 1 if it is new or does not exist. */
  public static int count(Path data) throws IOException {
    int count = recordedCount(data);
    // A node that is killed while it adds partitions has made subfolders, and not yet the file.
    for (String name : names(data)) {
      Matcher subfolder = SUBFOLDER.matcher(name);
      if (subfolder.matches() && hasJournal(data.resolve(name))) {
        count = Math.max(count, Integer.parseInt(subfolder.group(1)) + 1);
      }
    }
    return count;
  }

  /** The count in the folder's file, or 1 if it has no such file. */
  public static int recordedCount(Path data) throws IOException {
    Path file = data.resolve(COUNT_FILE);
    if (!Files.exists(file)) {
      return 1;
    }
    String text = new String(Files.readAllBytes(file), StandardCharsets.US_ASCII).strip();
    if (!COUNT.matcher(text).matches()) {
      throw new IOException(
          "The file %s is damaged. It must hold the number of the folder's partitions, and nothing else."
              .formatted(FileDisk.quote(file)));
    }
    return Integer.parseInt(text);
  }

  /**
   * Records the count durably, unless it is 1 or is recorded already. Call it once every
   * partition's journal is on disk, and before any is used.
   */
  public static void recordCount(Path data, int count) throws IOException {
    if (count > recordedCount(data)) {
      FileDisk.replace(data.resolve(COUNT_FILE), count + "\n");
    }
  }

  /** Throws if a folder is only one of a node's partitions, or if one of its own has gone. */
  public static void checkWhole(Path data) throws IOException {
    Path whole = data.toAbsolutePath().normalize();
    Path parent = whole.getParent();
    if (parent != null
        && SUBFOLDER.matcher(String.valueOf(whole.getFileName())).matches()
        && Files.isRegularFile(parent.resolve(COUNT_FILE))) {
      throw new IOException(
          "The folder %s is one partition of a node. Name %s as the data folder."
              .formatted(FileDisk.quote(data), FileDisk.quote(parent)));
    }
    int count = count(data);
    for (int partition = 0; count > 1 && partition < count; partition++) {
      if (!hasJournal(of(data, partition))) {
        throw new IOException(
            "The data folder has %d partitions, but the journal of partition %d is missing from %s. Put it back, or restore the whole data folder from a backup."
                .formatted(count, partition, FileDisk.quote(of(data, partition))));
      }
    }
  }

  public static boolean hasJournal(Path folder) throws IOException {
    return names(folder).stream()
        .anyMatch(name -> name.equals(FileFormat.CHECKPOINT) || FileFormat.isSegment(name));
  }

  private static List<String> names(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }
}
