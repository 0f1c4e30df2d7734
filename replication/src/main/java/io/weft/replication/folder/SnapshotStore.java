package io.weft.replication.folder;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.LogPosition;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.journal.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * A replica's snapshots. Each is a folder named {@code TERM_INDEX} that holds an {@link
 * JournalImage} of a journal with every change up to that index, and perhaps later ones. Its
 * segments are hard links, so making one copies nothing.
 *
 * <p>A replica restarts from its journal, which is never behind a snapshot that it has made or
 * <em>adopted</em>. Snapshots exist only to be sent to followers. Any thread may call.
 */
public final class SnapshotStore implements StateMachineStorage {
  /**
   * The term and index of every group's first snapshot. The log starts after it, so each replica
   * must get its journal from the founder.
   */
  public static final TermIndex FOUNDING = TermIndex.valueOf(1, 1);

  private static final System.Logger LOG = System.getLogger("io.weft.replication");
  private static final Pattern NAME = Pattern.compile("(\\d{1,18})_(\\d{1,18})");
  private static final String ADOPTED = "adopted";
  private static final long ABANDONED_MILLIS = 60_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final ReplicaFolder folder;
  private final LocalJournal journal;
  private final Path home;

  private volatile @Nullable SnapshotInfo latest;
  private volatile Deadline arrival = Deadline.afterMillis(0);

  /**
   * A snapshot's file, with its length when the snapshot was taken. The file may have grown since,
   * through the journal's own hard link to it.
   */
  private static final class Part extends FileInfo {
    private final long length;

    Part(Path path, long length) {
      super(path, null);
      this.length = length;
    }

    @Override
    public long getFileSize() {
      return length;
    }
  }

  public SnapshotStore(ReplicaFolder folder, LocalJournal journal) {
    this.folder = folder;
    this.journal = journal;
    home = folder.ofRatis().resolve("sm");
  }

  /** Opens the journal that belongs with the latest snapshot, after any crash. */
  public void recover() throws IOException {
    // To install a snapshot, Ratis moves the old snapshot folder aside, puts the new one in its
    // place, and deletes the old one. A crash may have interrupted that.
    for (Path aside : DurableFiles.list(folder.ofRatis())) {
      if (aside.getFileName().toString().startsWith("sm.")) {
        if (Files.exists(home)) {
          DurableFiles.delete(aside);
        } else {
          DurableFiles.move(aside, home);
        }
      }
    }
    SnapshotInfo found = look();
    boolean isAdopted = found != null && Files.exists(pathOf(found).resolve(ADOPTED));
    if (found != null && !folder.isFormatted()) {
      throw lost("log");
    } else if (found != null && !isAdopted) {
      adopt();
    } else if (isAdopted != journal.exists()) {
      throw lost(isAdopted ? "journal" : "snapshot");
    } else if (isAdopted) {
      journal.open();
    }
    folder.upgrade();
    ReplicaFolder.LogEnd end = folder.readLogEnd();
    checkLog(end);
    skipApplied();
    folder.dropLogCutOffFrom(latestIndex(), end);
    folder.logSync().open(withSnapshot(end));
  }

  private TermIndex withSnapshot(ReplicaFolder.LogEnd end) {
    SnapshotInfo known = latest;
    return known != null && known.getIndex() > end.last().getIndex()
        ? known.getTermIndex()
        : end.last();
  }

  /** Makes this replica a non-voter if its log has lost entries that it had acknowledged. */
  private void checkLog(ReplicaFolder.LogEnd end) throws IOException {
    TermIndex last = withSnapshot(end);
    Optional<TermIndex> synced = folder.logSync().read();
    long applied = journal.position().index();
    boolean isShort = synced.map(each -> last.compareTo(each) < 0).orElse(end.isCut());
    if (!isShort && (applied <= last.getIndex() || !journal.position().isKnown())) {
      return;
    }
    long reached = Math.max(applied, synced.map(TermIndex::getIndex).orElse(last.getIndex() + 1));
    String damage =
        "The replica's log in %s is damaged: it ends at change %d, but had come to %d. "
            .formatted(folder, last.getIndex(), reached);
    if (folder.member().replicaList().size() > 1) {
      folder.amend(Membership::asNonVoter);
      LOG.log(Level.WARNING, damage + "This replica does not vote until it has caught up.");
    } else if (synced.isPresent() && reached > applied) {
      throw new IOException(
          damage
              + "No other replica has those changes. To go on without them, delete the folder \"replica\" in it.");
    }
  }

  /**
   * Takes a snapshot at the journal's position, so that Ratis starts from there. Ratis would
   * otherwise read its whole log since the last snapshot, and keep it in memory until it starts a
   * new file.
   */
  private void skipApplied() {
    try {
      if (journal.position().isKnown() && journal.position().index() > latestIndex()) {
        take(TermIndex.INITIAL_VALUE);
      }
    } catch (IOException e) {
      LOG.log(Level.WARNING, "The replica starts from an older snapshot: " + Printable.reason(e));
    }
  }

  private IOException lost(String part) {
    return new IOException(
        "The data folder %s has lost its %s. Empty it, and the replica will catch up."
            .formatted(folder, part));
  }

  /** Takes a new group's first snapshot, before Ratis has ever run. */
  public void found() throws IOException {
    folder.format();
    journal.restartAt(new LogPosition(FOUNDING.getTerm(), FOUNDING.getIndex()));
    take(FOUNDING);
  }

  /**
   * Takes a snapshot of the journal, which must have every change up to {@code upTo}, and may have
   * later ones.
   */
  public void take(TermIndex upTo) throws IOException {
    Path staging = folder.root().resolve("staging");
    DurableFiles.delete(staging);
    DurableFiles.makeFolder(staging);
    CompletableFuture<LogPosition> written = new CompletableFuture<>();
    // A failure to write the snapshot is not a journal failure, and must not stop the journal.
    journal.inspect(image -> write(image, staging, written));
    LogPosition reached = Threads.await(written);
    TermIndex last =
        reached.index() > upTo.getIndex()
            ? TermIndex.valueOf(reached.term(), reached.index())
            : upTo;
    lock.lock();
    try {
      if (last.getIndex() > latestIndex()) {
        DurableFiles.makeFolder(home);
        DurableFiles.move(staging, home.resolve(nameOf(last)));
        look();
      } else {
        DurableFiles.delete(staging);
      }
    } finally {
      lock.unlock();
    }
  }

  private void write(JournalImage image, Path staging, CompletableFuture<LogPosition> outcome) {
    try (Disk target = FileDisk.open(staging)) {
      Files.createFile(staging.resolve(ADOPTED));
      image.writeTo(target, name -> link(name, folder.data, staging));
      outcome.complete(image.position());
    } catch (IOException e) {
      outcome.completeExceptionally(e);
    }
  }

  private void link(String name, Path from, Path to) throws IOException {
    try {
      Files.createLink(to.resolve(name), from.resolve(name));
    } catch (IOException | UnsupportedOperationException e) {
      throw new IOException(
          "A replica needs hard links in " + folder + ", but: " + Printable.reason(e), e);
    }
  }

  /** Notes that a snapshot is being received, and may be complete at any moment. */
  public void expect() {
    arrival = Deadline.afterMillis(ABANDONED_MILLIS);
  }

  /** Deletes any partly received snapshot. No snapshot chunk may be arriving meanwhile. */
  public void dropUnfinished() throws IOException {
    for (Path unfinished : DurableFiles.list(folder.ofRatis().resolve("tmp"))) {
      DurableFiles.delete(unfinished);
    }
  }

  /** Makes one file of an arriving snapshot durable. Both arguments are as Ratis has sent them. */
  public void syncArrived(String transfer, String file) throws IOException {
    Path arriving = folder.ofRatis().resolve("tmp").resolve("snapshot-" + transfer);
    Path sent = Path.of(file);
    Path snapshot = arriving.resolve(sent.getName(sent.getNameCount() - 2));
    for (Path each : List.of(snapshot.resolve(sent.getFileName()), snapshot, arriving)) {
      DurableFiles.sync(each);
    }
  }

  /** Replaces the journal with the received snapshot. After a crash, recovery repeats this. */
  public TermIndex adopt() throws IOException {
    SnapshotInfo arrived = Objects.requireNonNull(look());
    arrival = Deadline.afterMillis(0);
    Path source = pathOf(arrived);
    DurableFiles.sync(folder.ofRatis());
    journal.replace(
        () -> {
          for (FileInfo part : arrived.getFiles()) {
            link(part.getPath().getFileName().toString(), source, folder.data);
          }
          DurableFiles.sync(folder.data);
          FileDisk.replace(source.resolve(ADOPTED), "");
        });
    return arrived.getTermIndex();
  }

  /**
   * Deletes all snapshots but the latest, and any abandoned transfers. Does nothing while a
   * snapshot is being received.
   */
  public void prune() throws IOException {
    if (arrival.hasPassed()) {
      long keep = latestIndex();
      for (TermIndex each : all()) {
        if (each.getIndex() < keep) {
          DurableFiles.delete(home.resolve(nameOf(each)));
        }
      }
      for (Path unfinished : DurableFiles.list(folder.ofRatis().resolve("tmp"))) {
        if (arrival.hasPassed()) {
          DurableFiles.delete(unfinished);
        }
      }
    }
  }

  private List<TermIndex> all() throws IOException {
    return DurableFiles.list(home).stream()
        .map(each -> NAME.matcher(each.getFileName().toString()))
        .filter(Matcher::matches)
        .map(
            name -> TermIndex.valueOf(Long.parseLong(name.group(1)), Long.parseLong(name.group(2))))
        .toList();
  }

  private @Nullable SnapshotInfo look() throws IOException {
    lock.lock();
    try {
      TermIndex newest = all().stream().max(Comparator.naturalOrder()).orElse(null);
      if (newest != null && newest.getIndex() > latestIndex()) {
        Path path = home.resolve(nameOf(newest));
        List<FileInfo> parts = new ArrayList<>();
        JournalImage.partsIn(path)
            .forEach((name, size) -> parts.add(new Part(path.resolve(name), size)));
        latest = new FileListSnapshotInfo(parts, newest);
      }
      return latest;
    } finally {
      lock.unlock();
    }
  }

  private static String nameOf(TermIndex upTo) {
    return upTo.getTerm() + "_" + upTo.getIndex();
  }

  private Path pathOf(SnapshotInfo snapshot) {
    return home.resolve(nameOf(snapshot.getTermIndex()));
  }

  /** The latest snapshot's index, or a negative number if there is none. */
  public long latestIndex() {
    SnapshotInfo known = latest;
    return known == null ? RaftLog.INVALID_LOG_INDEX : known.getIndex();
  }

  /**
   * Returns the latest snapshot, checking the disk while one is being received. Ratis drops its log
   * as soon as a snapshot has arrived, and from then on must vote by that snapshot.
   */
  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    try {
      return arrival.hasPassed() ? latest : look();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void init(RaftStorage storage) {}

  @Override
  public void format() {}

  @Override
  public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}
}
