package io.weft.cli;

import io.weft.core.settings.Printable;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalSummary;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.journal.Salvage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Checks or salvages the data folder of a node that is not running. */
@Command(name = "journal", description = "Checks or salvages a stopped node's data folder.")
final class JournalCommand {
  @Command(name = "check", description = "Checks every record, and changes nothing.")
  void check(@Parameters(paramLabel = "DIR", description = "The data folder.") Path folder)
      throws IOException {
    try (Disk first = existing(folder)) {
      int count = PartitionFolders.count(folder);
      boolean isReplicaFolder = ReplicaFrontEnd.isReplicaFolder(folder);
      if (count > 1 && !isReplicaFolder) {
        PartitionFolders.checkWhole(folder);
      }
      for (int partition = 0; partition < count; partition++) {
        String prefix = prefix(partition, count);
        Path own = PartitionFolders.of(folder, partition);
        if (count > 1 && !PartitionFolders.hasJournal(own)) {
          System.out.println(prefix + "This replica has no copy.");
        } else if (partition == 0) {
          print(JournalSummary.take(first), prefix, isReplicaFolder);
        } else {
          try (Disk disk = FileDisk.open(own)) {
            print(JournalSummary.take(disk), prefix, isReplicaFolder);
          }
        }
      }
    }
  }

  private static String prefix(int partition, int count) {
    return count == 1 ? "" : "Partition " + partition + ": ";
  }

  private static void print(JournalSummary summary, String prefix, boolean isReplicaFolder) {
    System.out.printf(
        Locale.ROOT,
        "%sThe journal is sound. Entries: %d, of %d bytes in all. Segments: %d.%n",
        prefix,
        summary.entries(),
        summary.bytes(),
        summary.segments());
    if (summary.hasTornTail()) {
      System.out.println("It ends in an unfinished write, which the node will cut off.");
    }
    if (isReplicaFolder) {
      System.out.println("This is a replica's folder. Its log of changes has not been checked.");
    }
    if (summary.position().isKnown()) {
      System.out.printf(
          Locale.ROOT, "It has its group's changes up to number %d.%n", summary.position().index());
    }
  }

  @Command(name = "salvage", description = "Copies what can be read into a new data folder.")
  void salvage(
      @Parameters(paramLabel = "DIR", description = "The data folder, which is left as it is.")
          Path folder,
      @Option(
              names = "--into",
              paramLabel = "NEW",
              description = "The folder to make (default: DIR-salvaged).")
          @Nullable Path into)
      throws IOException {
    try (Disk from = existing(folder)) {
      Path target = into == null ? Path.of(folder.toRealPath() + "-salvaged") : into;
      if (Files.exists(target) && Files.isSameFile(folder, target)) {
        throw new IOException("Salvage leaves the original as it is. Name another folder.");
      }
      int count = PartitionFolders.count(folder);
      if (count == 1) {
        PartitionFolders.checkWhole(folder);
      }
      try (Disk to = FileDisk.open(target)) {
        List<Salvage.Report> reports = new ArrayList<>(List.of(Salvage.run(from, to)));
        // From here on, a node refuses the new folder until it has every partition.
        PartitionFolders.recordCount(target, count);
        for (int partition = 1; partition < count; partition++) {
          reports.add(
              salvagePartition(
                  PartitionFolders.of(folder, partition), PartitionFolders.of(target, partition)));
        }
        print(
            new Salvage.Report(
                reports.stream().mapToLong(Salvage.Report::entries).sum(),
                reports.stream().flatMap(each -> each.losses().stream()).toList()),
            ReplicaFrontEnd.isReplicaFolder(folder),
            Printable.quote(target.toString()));
      }
    }
  }

  private static Salvage.Report salvagePartition(Path folder, Path target) throws IOException {
    try (Disk to = FileDisk.open(target)) {
      if (!PartitionFolders.hasJournal(folder)) {
        return Salvage.replaceMissing(Printable.quote(folder.toString()), to);
      }
      try (Disk from = FileDisk.open(folder)) {
        return Salvage.run(from, to);
      }
    }
  }

  private static void print(Salvage.Report report, boolean isReplicaFolder, String target) {
    report.losses().forEach(loss -> System.out.println("Lost: " + loss));
    if (!report.losses().isEmpty()) {
      System.out.println(
          "Messages stored there are gone, messages acknowledged there will be delivered"
              + " again, and a transaction there may be incomplete.");
    } else if (!isReplicaFolder) {
      System.out.println("Nothing was lost.");
    }
    if (isReplicaFolder) {
      System.out.println(
          "This is a replica's folder, and its journal may lack the group's latest changes. If a"
              + " majority is left, do not use this copy: empty the folder, and the replica will catch up.");
    }
    System.out.println("Entries saved: " + report.entries() + ".");
    System.out.println("Start the node with --data " + target + ".");
  }

  private static Disk existing(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IOException(
          "There is no folder " + Printable.quote(folder.toString()) + ". Name a node's --data.");
    }
    return FileDisk.open(folder);
  }
}
