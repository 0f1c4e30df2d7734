package io.weft.node;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.partition.LocalPartitions;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import io.weft.node.store.EntryOutliner;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The brokers of a single node's partitions, which have no threads until a {@link Node} runs them.
 * Those without journals can be run again. For one thread at a time, while no node runs them.
 */
final class NodeBrokers {
  private static final long CALL_PATIENCE_MILLIS = 10_000;

  private final List<Partition> partitions = new ArrayList<>();
  private final Settings settings;
  private final AuditLog audit;
  private final PolicyFile policies;

  /** That of the first partition's journal, if it has one. */
  private volatile long identity = new SecureRandom().nextLong() | 1;

  /**
   * What one partition is made of.
   *
   * @param calls null if it is the only one
   */
  record Partition(
      Settings settings, Broker broker, SystemHost host, @Nullable LocalPartitions calls) {}

  /** Replays the journals, if the settings name a folder. The exception's message is for users. */
  NodeBrokers(Settings given) throws IOException {
    // Made before the folder is locked, so that a mistake in either leaves it free.
    audit = AuditLog.of(given);
    policies = new PolicyFile(given, audit);
    Path data = dataOf(given);
    // Counted before the folder is made too, so that a refusal leaves nothing behind.
    int count = countFor(given);
    FileDisk first = data == null ? null : FileDisk.open(data);
    try {
      count = first == null ? count : countFor(given);
      settings = given.with(NodeSettings.PARTITIONS, Integer.toString(count));
      open(count, first, data);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      closeFrom(0);
      Quietly.close(first);
      throw e;
    }
  }

  private static @Nullable Path dataOf(Settings settings) throws IOException {
    String data = settings.get(NodeSettings.DATA);
    try {
      return data.isEmpty() ? null : Path.of(data);
    } catch (InvalidPathException e) {
      throw new IOException("The data folder " + Printable.quote(data) + " is not a path", e);
    }
  }

  /** How many partitions a single node would run with these settings. Changes nothing. */
  static int countFor(Settings settings) throws IOException {
    int count = settings.get(NodeSettings.PARTITIONS).intValue();
    Path data = dataOf(settings);
    if (data != null) {
      refuseReplicaFolder(data);
      PartitionFolders.checkWhole(data);
      int stored = PartitionFolders.count(data);
      if (count < stored && settings.isGiven(NodeSettings.PARTITIONS)) {
        throw new IOException(
            "The data folder %s has %d partitions, and their number cannot be lowered to %d. Set partitions to %d or more, or leave it out."
                .formatted(Printable.quote(data.toString()), stored, count, stored));
      }
      count = Math.max(count, stored);
    }
    ProcessShare.checkHeap(count);
    return count;
  }

  /**
   * A replica's journal may lack changes that the group has confirmed, and must take no changes but
   * the group's.
   */
  private static void refuseReplicaFolder(Path folder) throws IOException {
    if (ReplicaFrontEnd.isReplicaFolder(folder)) {
      throw new IOException(
          "The data folder %s is a replica's. Start it with weft node --name, or see docs/operating/replication.md on going back to one node."
              .formatted(Printable.quote(folder.toString())));
    }
  }

  /** Replays one journal at a time, since a replay may take more heap than its share. */
  private void open(int count, @Nullable FileDisk first, @Nullable Path data) throws IOException {
    ProcessShare share = new ProcessShare(count);
    List<LocalPartitions> views = LocalPartitions.of(count, () -> identity, CALL_PATIENCE_MILLIS);
    for (int number = 0; number < count; number++) {
      Settings own = share.settingsOf(number, settings);
      SystemHost host = new SystemHost(share);
      LocalPartitions calls = count == 1 ? null : views.get(number);
      FileDisk disk =
          number == 0 || data == null ? first : FileDisk.open(PartitionFolders.of(data, number));
      try {
        Broker broker =
            new Broker(
                own,
                policies,
                audit,
                host,
                new SecureRandom().nextLong(),
                disk == null ? null : journalOn(disk, number, own),
                null,
                calls == null ? Partitions.ONE : calls);
        partitions.add(new Partition(own, broker, host, calls));
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        Quietly.close(disk);
        throw e;
      }
    }
    if (data != null) {
      PartitionFolders.recordCount(data, count);
    }
  }

  private EntryStore.Source journalOn(FileDisk disk, int partition, Settings own) {
    disk.shareAmong(own.get(NodeSettings.PARTITIONS).intValue());
    EntryStore.Source source = Journal.on(disk, own, new EntryOutliner());
    return (host, replay) -> {
      EntryStore journal = source.open(host, replay);
      if (partition == Partitions.FIRST) {
        identity = journal.identity();
      }
      return journal;
    };
  }

  /** The node's settings, with the number of partitions that it really has. */
  Settings settings() {
    return settings;
  }

  AuditLog audit() {
    return audit;
  }

  List<Partition> partitions() {
    return partitions;
  }

  /** Closes the brokers from this partition on, which no thread will run. */
  void closeFrom(int first) {
    for (Partition each : partitions.subList(first, partitions.size())) {
      each.host().stop();
      each.broker().close();
    }
  }

  /** See {@link Broker#isIrreplaceable}. */
  boolean isIrreplaceable() {
    return partitions.stream().anyMatch(each -> each.broker().isIrreplaceable());
  }

  /** See {@link Broker#keepCounting}. */
  void keepCounting() {
    partitions.forEach(each -> each.broker().keepCounting());
  }
}
