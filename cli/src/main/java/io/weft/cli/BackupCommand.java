package io.weft.cli;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalSummary;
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

/** Copies a running node's journal into a new data folder. */
@Command(
    name = "backup",
    description = {
      "Copies what a running node or group has stored into a folder that --data can open.",
      "The copy is of one moment, and the node's clients go on meanwhile."
    })
final class BackupCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private Path folder = Path.of("");

  @Option(names = "--json", description = "Writes the outcome as JSON.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, JMSException {
    checkEmpty();
    JournalSummary summary;
    long bytes;
    try (AdminConnection admin = node.connect()) {
      // Asked first, so that a refusal leaves no folder behind.
      Reply.BackupPart first = read(admin, 0);
      bytes = first.total();
      try (Disk disk = FileDisk.open(folder)) {
        keepOthersOut();
        summary = fill(disk, first, admin);
      }
    }
    Main.console(spec)
        .println(
            json
                ? Json.line(
                    new TreeMap<>(
                        Map.of(
                            "folder",
                            folder.toString(),
                            "bytes",
                            bytes,
                            "entries",
                            summary.entries())))
                : "Backed up %s into %s, and checked every record. Entries: %s."
                    .formatted(
                        Printable.size(bytes),
                        Printable.quote(folder.toString()),
                        summary.entries()));
    return 0;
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
        if (files.anyMatch(
            each -> !each.endsWith("lost+found") && !each.endsWith("journal.lock"))) {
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

  private static Reply.BackupPart read(AdminConnection admin, long offset)
      throws IOException, JMSException {
    Reply.BackupPart part = (Reply.BackupPart) admin.call(new Request.ReadBackup(offset));
    if (!JournalImage.isPart(part.file()) || part.bytes().length == 0) {
      throw new IOException(
          "The node sent " + Printable.quote(part.file()) + ", which is no part of a journal.");
    }
    return part;
  }

  /** Writes and checks the copy. If that fails it deletes it, so that nobody relies on it. */
  private JournalSummary fill(Disk disk, Reply.BackupPart first, AdminConnection admin)
      throws IOException, JMSException {
    List<String> written = new ArrayList<>();
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      long done = 0;
      Reply.BackupPart part = first;
      while (part != null) {
        String name = part.file();
        written.add(name);
        try (Disk.Handle file = disk.create(name)) {
          for (long position = 0; part != null && part.file().equals(name); ) {
            file.write(position, part.bytes(), 0, part.bytes().length);
            position += part.bytes().length;
            done += part.bytes().length;
            progress.update(
                "Copied " + Printable.size(done) + " of " + Printable.size(first.total()));
            part = done < first.total() ? read(admin, done) : null;
          }
          file.sync();
        }
      }
      disk.syncNames();
      progress.update("Checking the copy");
      return check(disk);
    } catch (IOException | JMSException e) {
      written.forEach(name -> Quietly.close(() -> disk.delete(name)));
      throw new IOException(
          Printable.reason(e).replaceFirst("\\.$", "")
              + ". There is no backup in "
              + Printable.quote(folder.toString())
              + ".",
          e);
    }
  }
}
