package io.weft.cli;

import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalSummary;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.metric.Json;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Copies a running node's journals into a new data folder. */
@Command(
    name = "backup",
    description = {
      "Copies what a running node or group has stored into a folder that --data can open.",
      "The copy is of one moment, and the node's clients go on meanwhile."
    })
final class BackupCommand implements Callable<Integer> {
  private static final String LOCK_FILE = "journal.lock";

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private Path folder = Path.of("");

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    checkEmpty();
    long entries;
    long bytes;
    try (AdminConnection admin = node.connect()) {
      // Asked first, so that a refusal leaves no folder behind.
      List<Reply.BackupPart> firstParts = begin(admin);
      bytes = firstParts.stream().mapToLong(Reply.BackupPart::total).sum();
      entries = fill(firstParts, admin);
    }
    Main.console(spec)
        .println(
            json
                ? Json.line(
                    new TreeMap<>(
                        Map.of("folder", folder.toString(), "bytes", bytes, "entries", entries)))
                : "Backed up %s into %s, and checked every record. Entries: %s."
                    .formatted(Units.size(bytes), Printable.quote(folder.toString()), entries));
    return 0;
  }

  /** Has the node open its copy, and returns the first part of each partition's. */
  private static List<Reply.BackupPart> begin(AdminConnection admin)
      throws IOException, JMSException, InterruptedException {
    int partitions = admin.partitions();
    if (partitions > 1) {
      BackupCut.take(admin, partitions);
    }
    List<Reply.BackupPart> firstParts = new ArrayList<>();
    for (int partition = 0; partition < partitions; partition++) {
      firstParts.add(JournalDownload.read(admin, partition, 0));
    }
    return firstParts;
  }

  private void checkEmpty() throws IOException {
    if (folder.toString().isEmpty()) {
      throw new IOException("DIR is empty. Name a folder for the backup.");
    } else if (Files.isSymbolicLink(folder) && !Files.exists(folder)) {
      throw new IOException(
          Printable.quote(folder.toString())
              + " is a link to nothing. Make the folder that it names.");
    } else if (Files.isDirectory(folder)) {
      try (Stream<Path> files = Files.list(folder)) {
        // A file system's root has the first, and a backup that failed leaves the second.
        if (files.anyMatch(each -> !each.endsWith("lost+found") && !each.endsWith(LOCK_FILE))) {
          throw new IOException(
              "The folder "
                  + Printable.quote(folder.toString())
                  + " is not empty. Name a new one for each backup.");
        }
      }
    }
  }

  /** A folder that was there before may be open to all, and is about to hold every message. */
  private void keepOthersOut() throws IOException {
    PosixFileAttributeView rights =
        Files.getFileAttributeView(folder, PosixFileAttributeView.class);
    try {
      if (rights != null) {
        rights.setPermissions(PosixFilePermissions.fromString("rwx------"));
      }
    } catch (IOException e) {
      throw new IOException(
          "The folder "
              + Printable.quote(folder.toString())
              + " cannot be made private to this user. Name a new folder within it.",
          e);
    }
  }

  private static JournalSummary check(Disk copy) throws IOException {
    try {
      return JournalSummary.take(copy);
    } catch (IOException e) {
      throw new IOException(
          "The copy failed its check, and was deleted. If that happens again, the node's own file of the same name is damaged:"
              + " stop the node, and run weft journal check on its folder. The check said: "
              + Printable.reason(e),
          e);
    }
  }

  /**
   * Writes and checks the copy, and returns its entries. If that fails it deletes the copy, so that
   * nobody relies on it.
   */
  private long fill(List<Reply.BackupPart> firstParts, AdminConnection admin) throws IOException {
    List<JournalDownload> journals = new ArrayList<>();
    try {
      for (Reply.BackupPart first : firstParts) {
        int partition = journals.size();
        Disk disk = FileDisk.open(PartitionFolders.of(folder, partition));
        journals.add(new JournalDownload(admin, partition, disk, first));
        if (partition == 0) {
          keepOthersOut();
        }
      }
      return copyOrDiscard(journals);
    } finally {
      journals.forEach(JournalDownload::close);
    }
  }

  private long copyOrDiscard(List<JournalDownload> journals) throws IOException {
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      copy(journals, progress);
      progress.update("Checking the copy");
      long entries = 0;
      for (JournalDownload journal : journals) {
        entries += check(journal.disk()).entries();
      }
      return entries;
    } catch (IOException | JMSException e) {
      discard(journals);
      throw new IOException(
          Printable.reason(e).replaceFirst("\\.$", "")
              + ". There is no backup in "
              + Printable.quote(folder.toString())
              + ".",
          e);
    }
  }

  /** Reads the partitions by turns, since each gives up a copy that is not read for a minute. */
  private void copy(List<JournalDownload> journals, Progress progress)
      throws IOException, JMSException {
    String total = Units.size(journals.stream().mapToLong(JournalDownload::total).sum());
    long done = 0;
    while (!journals.stream().allMatch(JournalDownload::isRead)) {
      for (JournalDownload journal : journals) {
        done += journal.isRead() ? 0 : journal.step();
      }
      progress.update("Copied " + Units.size(done) + " of " + total);
    }
    for (JournalDownload journal : journals.subList(1, journals.size())) {
      journal.finish();
    }
    PartitionFolders.recordCount(folder, journals.size());
    // The first comes last, so that a command that is killed leaves a folder that no node opens.
    journals.get(0).finish();
  }

  private void discard(List<JournalDownload> journals) {
    journals.forEach(JournalDownload::discard);
    Quietly.close(() -> Files.deleteIfExists(folder.resolve(PartitionFolders.COUNT_FILE)));
    for (int partition = 1; partition < journals.size(); partition++) {
      Path subfolder = PartitionFolders.of(folder, partition);
      journals.get(partition).close();
      Quietly.close(() -> Files.delete(subfolder.resolve(LOCK_FILE)));
      Quietly.close(() -> Files.delete(subfolder));
    }
  }
}
