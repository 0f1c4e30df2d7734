package io.weft.replication.folder;

import io.weft.core.settings.Printable;
import io.weft.node.Station;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;

/**
 * A replica's part of the data folder. The data folder must be locked. Any thread may call.
 *
 * <pre>
 * replica/membership
 * replica/GROUP/current/   Ratis's log, term and vote
 * replica/GROUP/sm/        snapshots
 * replica/GROUP/tmp/       one that is arriving
 * replica/staging/         one that is being made
 * </pre>
 */
public final class Folder {
  /** Ratis can run many groups in a process. Here there is one, and all have the same id. */
  public static final UUID GROUP = new UUID(0x57454654L, 1);

  /** The most that one entry of the log takes. */
  public static final SizeInBytes LARGEST_ENTRY = SizeInBytes.valueOf(2 << 20);

  private static final Pattern SEALED = Pattern.compile("log_(\\d{1,18})-(\\d{1,18})");

  /** A file of the log that no longer grows, with the indexes of its first and last changes. */
  public record LogFile(long first, long last, long bytes) {}

  final Path data;

  private final ReentrantLock lock = new ReentrantLock();
  private final Path file;
  private volatile @Nullable Membership membership;

  /** The exception's message is for users. */
  public Folder(Path data) throws IOException {
    this.data = data.toRealPath();
    file = root().resolve(Station.MEMBERSHIP_FILE);
    if (Files.exists(file)) {
      try {
        membership = Membership.parse(Files.readString(file, StandardCharsets.ISO_8859_1));
      } catch (IllegalArgumentException e) {
        throw new IOException(Printable.quote(file.toString()) + " " + e.getMessage(), e);
      }
    }
  }

  public Path root() {
    return data.resolve(Station.REPLICA_FOLDER);
  }

  Path ofRatis() {
    return root().resolve(GROUP.toString());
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
    Durably.delete(ofRatis());
  }

  /** Ratis would otherwise do this as it starts, and delete the first snapshot. */
  void format() throws IOException {
    Durably.makeFolder(ofRatis());
    try (RaftStorage storage =
        RaftStorage.newBuilder()
            .setDirectory(ofRatis().toFile())
            .setOption(RaftStorage.StartupOption.FORMAT)
            .setStorageFreeSpaceMin(SizeInBytes.valueOf(0))
            .build()) {
      storage.initialize();
    }
    Durably.sync(ofRatis().resolve("current"));
  }

  boolean isFormatted() {
    return Files.exists(ofRatis().resolve("current").resolve("raft-meta"));
  }

  public void join(Membership joined) throws IOException {
    Durably.makeFolder(root());
    Durably.replace(file, joined.text());
    membership = joined;
  }

  public void amend(UnaryOperator<Membership> change) throws IOException {
    lock.lock();
    try {
      Membership amended = change.apply(member());
      if (!amended.equals(membership)) {
        join(amended);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Whether a leader has ever written to this replica's log. */
  public boolean hasLog() throws IOException {
    return logFolder().stream().anyMatch(each -> each.getFileName().toString().startsWith("log_"));
  }

  /**
   * A crash as a snapshot arrives can leave the log that it replaces. Ratis would go on in that
   * one's open file, across the gap.
   */
  void dropLogEndingBefore(long index) throws IOException {
    List<LogSegmentPath> log =
        logFolder().stream()
            .map(LogSegmentPath::matchLogSegment)
            .filter(Objects::nonNull)
            .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
            .toList();
    if (!log.isEmpty() && lastIndexIn(log.get(log.size() - 1)) < index) {
      for (LogSegmentPath each : log) {
        Durably.delete(each.getPath());
      }
      Durably.sync(ofRatis().resolve("current"));
    }
  }

  private static long lastIndexIn(LogSegmentPath file) throws IOException {
    String name = file.getPath().toFile().getName();
    AtomicLong last = new AtomicLong(Long.parseLong(name.replaceAll("^\\D+|-.*", "")) - 1);
    LogSegment.readSegmentFile(
        file.getPath().toFile(),
        file.getStartEnd(),
        LARGEST_ENTRY,
        CorruptionPolicy.WARN_AND_RETURN,
        null,
        entry -> last.set(entry.getIndex()));
    return last.get();
  }

  /** Newest first. */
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
    return Durably.list(ofRatis().resolve("current"));
  }

  @Override
  public String toString() {
    return Printable.quote(data.toString());
  }
}
