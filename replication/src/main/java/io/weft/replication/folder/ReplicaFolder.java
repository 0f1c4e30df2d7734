package io.weft.replication.folder;

import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.journal.FileDisk;
import io.weft.replication.layout.LayoutText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;

/**
 * A replica's part of a partition's folder, which must be locked. Any thread may call.
 *
 * <pre>
 * replica/membership
 * replica/layout           the cluster's layout; only in the first partition's folder
 * replica/attempt          marks a copy whose group the layout has yet to name
 * replica/erasing          marks a copy that is being deleted
 * replica/synced           the last entry that the log is known to have had
 * replica/smallest-heap    the group's smallest heap, as last reported
 * replica/GROUP/current/   Ratis's log, term and vote
 * replica/GROUP/sm/        snapshots
 * replica/GROUP/tmp/       a snapshot that is being received
 * replica/staging/         a snapshot that is being taken
 * </pre>
 */
public final class ReplicaFolder {
  /** The first partition's Raft group id, in every cluster. The others' count up from it. */
  public static final UUID GROUP = new UUID(0x57454654L, 1);

  /** The maximum size of one log entry. */
  public static final SizeInBytes LARGEST_ENTRY = SizeInBytes.valueOf(2 << 20);

  private static final Pattern SEALED = Pattern.compile("log_(\\d{1,18})-(\\d{1,18})");

  /** A file of the log that no longer grows, with the indexes of its first and last changes. */
  public record LogFile(long first, long last, long bytes) {}

  final Path data;

  private final ReentrantLock lock = new ReentrantLock();
  private final int partition;
  private final LayoutFile layouts;
  private final Path file;
  private final LogSync logSync;
  private volatile @Nullable Membership membership;
  private volatile long storedHeap;

  /** The first partition's. The exception's message is for users. */
  public ReplicaFolder(Path data) throws IOException {
    this(data, 0, new LayoutFile(data));
  }

  /** The exception's message is for users. */
  public ReplicaFolder(Path data, int partition, LayoutFile layouts) throws IOException {
    this.partition = partition;
    this.layouts = layouts;
    this.data = data.toRealPath();
    file = root().resolve(ReplicaFrontEnd.MEMBERSHIP_FILE);
    logSync = new LogSync(root().resolve("synced"), ofRatis().resolve("current"));
    if (Files.exists(file)) {
      try {
        membership = Membership.parse(Files.readString(file, StandardCharsets.ISO_8859_1));
      } catch (IllegalArgumentException e) {
        throw new IOException(Printable.quote(file.toString()) + " " + e.getMessage(), e);
      }
    }
  }

  public Path root() {
    return data.resolve(ReplicaFrontEnd.REPLICA_FOLDER);
  }

  public LogSync logSync() {
    return logSync;
  }

  Path ofRatis() {
    return root().resolve(ratisGroup().toString());
  }

  public int partition() {
    return partition;
  }

  public UUID ratisGroup() {
    return new UUID(GROUP.getMostSignificantBits(), GROUP.getLeastSignificantBits() + partition);
  }

  public boolean isPartitioned() {
    return layouts.get() != null;
  }

  /** The words that name the partition in a log line, or none if there is only one. */
  public String ofPartition() {
    return isPartitioned() ? " of the partition " + partition : "";
  }

  /** The cluster's layout, which must exist. */
  public String layoutText() {
    return LayoutText.of(Objects.requireNonNull(layouts.get()));
  }

  /** Stores a layout from the group's log or its snapshot, unless a later one is known. */
  public void adoptLayout(String text) throws IOException {
    layouts.adopt(member().name(), LayoutFile.parse(text));
    upgrade();
  }

  /**
   * The {@code since} of the founding for which this copy was made, as long as the layout has not
   * named its group. Such a copy has never served a client.
   */
  public OptionalLong attempt() throws IOException {
    Path marker = root().resolve("attempt");
    try {
      return OptionalLong.of(Long.parseLong(Files.readString(marker).strip()));
    } catch (NoSuchFileException e) {
      return OptionalLong.empty();
    } catch (NumberFormatException e) {
      throw new IOException(
          Printable.quote(marker.toString()) + " is damaged, or has been edited.", e);
    }
  }

  public void beginAttempt(long since) throws IOException {
    DurableFiles.makeFolder(root());
    FileDisk.replace(root().resolve("attempt"), since + "\n");
  }

  public void endAttempt() throws IOException {
    Files.deleteIfExists(root().resolve("attempt"));
    DurableFiles.sync(root());
  }

  /** Null until the replica has joined a group. */
  public @Nullable Membership membership() {
    return membership;
  }

  public Membership member() {
    return Objects.requireNonNull(membership);
  }

  /** Deletes what a crash left of an attempt to found a group. */
  public void clearUnjoined() throws IOException {
    if (hasLog()) {
      throw new IOException(
          Printable.quote(file.toString())
              + " is missing. Empty the data folder, and the replica will catch up.");
    }
    DurableFiles.delete(ofRatis());
  }

  /**
   * Formats Ratis's storage. Ratis would otherwise do so at start-up, and delete the first
   * snapshot.
   */
  void format() throws IOException {
    DurableFiles.makeFolder(ofRatis());
    try (RaftStorage storage =
        RaftStorage.newBuilder()
            .setDirectory(ofRatis().toFile())
            .setOption(RaftStorage.StartupOption.FORMAT)
            .setStorageFreeSpaceMin(SizeInBytes.valueOf(0))
            .build()) {
      storage.initialize();
    }
    DurableFiles.sync(ofRatis().resolve("current"));
  }

  boolean isFormatted() {
    return Files.exists(ofRatis().resolve("current").resolve("raft-meta"));
  }

  /** The latest term that Ratis has stored, which is 0 until the first election. */
  public long term() throws IOException {
    Properties stored = new Properties();
    try (InputStream in = Files.newInputStream(ofRatis().resolve("current").resolve("raft-meta"))) {
      stored.load(in);
    }
    return Long.parseLong(stored.getProperty("term", "0"));
  }

  /** Makes durable the folders and files that Ratis has made as it started. */
  public void syncAll() throws IOException {
    logSync.syncNames();
    DurableFiles.sync(ofRatis());
    DurableFiles.sync(root());
  }

  /** Stores the membership of a replica that has just joined a group, and whose log is empty. */
  public void join(Membership joined) throws IOException {
    store(joined);
    logSync.open(TermIndex.INITIAL_VALUE);
  }

  /**
   * Rewrites the membership file with the current format version. Must be called before anything is
   * written in that format.
   */
  public void upgrade() throws IOException {
    lock.lock();
    try {
      if (!Files.readString(file, StandardCharsets.ISO_8859_1)
          .equals(member().text(isPartitioned()))) {
        store(member());
      }
    } finally {
      lock.unlock();
    }
  }

  private void store(Membership joined) throws IOException {
    DurableFiles.makeFolder(root());
    FileDisk.replace(file, joined.text(isPartitioned()));
    membership = joined;
  }

  public void amend(UnaryOperator<Membership> change) throws IOException {
    lock.lock();
    try {
      Membership amended = change.apply(member());
      if (!amended.equals(membership)) {
        store(amended);
      }
    } finally {
      lock.unlock();
    }
  }

  /** The smallest heap in the group, in bytes, if this replica has stored one that can be read. */
  public OptionalLong smallestHeap() {
    try {
      return OptionalLong.of(Long.parseLong(Files.readString(heapFile()).strip()));
    } catch (IOException | NumberFormatException e) {
      return OptionalLong.empty();
    }
  }

  /**
   * Stores the group's smallest heap, if it has changed. A failure is only logged, because a full
   * disk must not stop the replica.
   */
  public void storeSmallestHeap(long bytes) {
    if (bytes == storedHeap) {
      return;
    }
    lock.lock();
    try {
      storedHeap = bytes;
      FileDisk.replace(heapFile(), bytes + "\n");
    } catch (ClosedByInterruptException e) {
      // Ratis interrupts an appender that it replaces. The next caller writes instead.
      storedHeap = 0;
    } catch (IOException e) {
      LogOnce.warn(
          "The group's smallest heap cannot be stored in " + this + ": " + Printable.reason(e));
    } finally {
      lock.unlock();
    }
  }

  private Path heapFile() {
    return root().resolve("smallest-heap");
  }

  /** Whether a leader has ever written to this replica's log. */
  private boolean hasLog() throws IOException {
    return logFolder().stream().anyMatch(each -> each.getFileName().toString().startsWith("log_"));
  }

  /**
   * The last readable entry of the log.
   *
   * @param isCut whether bytes that cannot be read follow its last entry
   */
  record LogEnd(TermIndex last, boolean isCut) {}

  LogEnd readLogEnd() throws IOException {
    List<LogSegmentPath> log = logOldestFirst();
    AtomicReference<TermIndex> last = new AtomicReference<>(TermIndex.INITIAL_VALUE);
    boolean isCut = false;
    for (int i = log.size() - 1; i >= 0 && TermIndex.INITIAL_VALUE.equals(last.get()); i--) {
      try {
        LogSegment.readSegmentFile(
            log.get(i).getPath().toFile(),
            log.get(i).getStartEnd(),
            LARGEST_ENTRY,
            CorruptionPolicy.EXCEPTION,
            null,
            entry -> last.set(TermIndex.valueOf(entry)));
      } catch (IOException e) {
        isCut = true;
      }
    }
    return new LogEnd(Objects.requireNonNull(last.get()), isCut);
  }

  /**
   * Deletes the log files that a gap separates from the entries after a snapshot. Such files remain
   * after a crash while a snapshot is installed, or when Ratis abandons a purge because a snapshot
   * arrives.
   */
  void dropLogCutOffFrom(long snapshot, LogEnd end) throws IOException {
    List<LogSegmentPath> log = logOldestFirst();
    int dropped = end.last().getIndex() < snapshot ? log.size() : 0;
    for (int i = dropped + 1; i < log.size() && firstIndexOf(log.get(i)) <= snapshot + 1; i++) {
      String before = log.get(i - 1).getPath().toFile().getName();
      dropped = before.endsWith("-" + (firstIndexOf(log.get(i)) - 1)) ? dropped : i;
    }
    for (LogSegmentPath each : log.subList(0, dropped)) {
      DurableFiles.delete(each.getPath());
    }
    if (dropped > 0) {
      logSync.syncNames();
    }
  }

  private static long firstIndexOf(LogSegmentPath file) {
    return Long.parseLong(file.getPath().toFile().getName().replaceAll("^\\D+|-.*", ""));
  }

  private List<LogSegmentPath> logOldestFirst() throws IOException {
    return logFolder().stream()
        .map(LogSegmentPath::matchLogSegment)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
        .toList();
  }

  /** The log files that no longer grow, newest first. */
  public List<LogFile> sealedLog() throws IOException {
    List<LogFile> files = new ArrayList<>();
    for (Path each : logFolder()) {
      Matcher name = SEALED.matcher(each.getFileName().toString());
      if (name.matches()) {
        long first = Long.parseLong(name.group(1));
        files.add(new LogFile(first, Long.parseLong(name.group(2)), each.toFile().length()));
      }
    }
    files.sort(Comparator.comparingLong(LogFile::first).reversed());
    return files;
  }

  private List<Path> logFolder() throws IOException {
    return DurableFiles.list(ofRatis().resolve("current"));
  }

  @Override
  public String toString() {
    return Printable.quote(data.toString());
  }
}
